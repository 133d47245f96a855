#include "link/child_log.h"

#include <glib/gstdio.h>
#include <unistd.h>

struct ChildLog {
    int fd;
};

ChildLog *child_log_new(GSubprocessLauncher *launcher, GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("fwprof-XXXXXX", &path, error);
    if (fd < 0) {
        return NULL;
    }
    g_remove(path);
    g_subprocess_launcher_take_stderr_fd(launcher, dup(fd));
    return g_memdup2(&(ChildLog){fd}, sizeof(ChildLog));
}

GStrv child_log_lines(const ChildLog *log)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(log->fd, FALSE, NULL);
    size_t size = file != NULL ? g_mapped_file_get_length(file) : 0;
    g_autofree char *text = g_strndup(size > 0 ? g_mapped_file_get_contents(file) : "", size);
    return g_strsplit(text, "\n", -1);
}

void child_log_free(ChildLog *log)
{
    close(log->fd);
    g_free(log);
}
