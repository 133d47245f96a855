#include "symbols/source.h"

#include <glib/gstdio.h>

int64_t source_modified(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        return 0;
    }
    /* Whole seconds would miss an edit just after a build. GIO has the fraction on every system,
     * but takes milliseconds to start. */
#ifdef __linux__
    return (int64_t)status.st_mtime * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
#else
    return (int64_t)status.st_mtime * G_USEC_PER_SEC;
#endif
}
