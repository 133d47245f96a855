#include "cli/dump_watch.h"

#include "capture/dump.h"

#include <fwprof_layout.h>
#include <gio/gio.h>

static char *stamp_of(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                          G_FILE_QUERY_INFO_NONE, NULL, NULL);
    return info == NULL ? NULL
                        : g_strdup_printf("%s %" G_GOFFSET_FORMAT, g_file_info_get_etag(info),
                                          g_file_info_get_size(info));
}

void dump_watch_start(DumpWatch *watch, const char *folder)
{
    watch->path = g_build_filename(folder, FWPROF_DUMP_NAME, NULL);
    watch->stamp = stamp_of(watch->path);
}

bool dump_watch_poll(DumpWatch *watch)
{
    char *stamp = stamp_of(watch->path);
    bool changed = g_strcmp0(stamp, watch->stamp) != 0;
    g_free(watch->stamp);
    watch->stamp = stamp;
    /* Read, not mapped, since the firmware may write it again at any time. */
    char *contents = NULL;
    gsize size = 0;
    if (!changed || !g_file_get_contents(watch->path, &contents, &size, NULL)) {
        return false;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
    if (!dump_is_whole(bytes)) {
        return false;
    }
    g_clear_pointer(&watch->dump, g_bytes_unref);
    watch->dump = g_steal_pointer(&bytes);
    return true;
}

void dump_watch_clear(DumpWatch *watch)
{
    g_free(watch->path);
    g_free(watch->stamp);
    g_clear_pointer(&watch->dump, g_bytes_unref);
}
