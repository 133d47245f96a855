/* A child process's standard error, in a file with no name, which nothing can leave behind. */
#ifndef LINK_CHILD_LOG_H
#define LINK_CHILD_LOG_H

#include <gio/gio.h>

typedef struct ChildLog ChildLog;

ChildLog *child_log_new(GSubprocessLauncher *launcher, GError **error);

/* The lines so far. */
GStrv child_log_lines(const ChildLog *log);

void child_log_free(ChildLog *log);

#endif
