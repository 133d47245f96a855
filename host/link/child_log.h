/* A temporary folder for a child process, with a file for its standard error. */
#ifndef LINK_CHILD_LOG_H
#define LINK_CHILD_LOG_H

#include <gio/gio.h>

typedef struct {
    char *folder;
    char *path;
} ChildLog;

ChildLog *child_log_new(GSubprocessLauncher *launcher, GError **error);

/* The lines so far. */
GStrv child_log_lines(const ChildLog *log);

/* Removes the folder and the files in it. */
void child_log_free(ChildLog *log);

#endif
