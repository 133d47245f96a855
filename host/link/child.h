/* Child processes. On Linux they cannot outlive this one, even if it is killed with SIGKILL. */
#ifndef LINK_CHILD_H
#define LINK_CHILD_H

#include <gio/gio.h>

GSubprocessLauncher *child_launcher_new(GSubprocessFlags flags);

/* Sends SIGTERM, then SIGKILL if that is ignored, and waits for the end. */
void child_stop(GSubprocess *child);

/* The exit status of a child that has ended, or 128 plus the signal. */
int child_status(GSubprocess *child);

#endif
