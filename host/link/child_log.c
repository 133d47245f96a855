#include "link/child_log.h"

#include <glib/gstdio.h>

ChildLog *child_log_new(GSubprocessLauncher *launcher, GError **error)
{
    char *folder = g_dir_make_tmp("fwprof-XXXXXX", error);
    if (folder == NULL) {
        return NULL;
    }
    ChildLog *log = g_new(ChildLog, 1);
    *log = (ChildLog){folder, g_build_filename(folder, "log", NULL)};
    g_subprocess_launcher_set_stderr_file_path(launcher, log->path);
    return log;
}

GStrv child_log_lines(const ChildLog *log)
{
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(log->path, &text, NULL, NULL) ? text : "", "\n", -1);
}

void child_log_free(ChildLog *log)
{
    g_autoptr(GDir) folder = g_dir_open(log->folder, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(log->folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(log->folder);
    g_free(log->folder);
    g_free(log->path);
    g_free(log);
}
