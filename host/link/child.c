#include "link/child.h"

#include <signal.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    GRACE_MS = 3000,
};

static void die_with_parent(gpointer parent)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent)) {
        _exit(1);
    }
    /* Ctrl-C is for the parent alone, which then stops its children in the right order. */
    setsid();
#else
    (void)parent;
#endif
}

GSubprocessLauncher *child_launcher_new(GSubprocessFlags flags)
{
    GSubprocessLauncher *launcher = g_subprocess_launcher_new(flags);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, GINT_TO_POINTER(getpid()),
                                          NULL);
    return launcher;
}

void child_stop(GSubprocess *child)
{
    g_subprocess_send_signal(child, SIGTERM);
    for (int ms = 0; ms < GRACE_MS && g_subprocess_get_identifier(child) != NULL; ms++) {
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    g_subprocess_force_exit(child);
    g_subprocess_wait(child, NULL, NULL);
}

int child_status(GSubprocess *child)
{
    return g_subprocess_get_if_exited(child) ? g_subprocess_get_exit_status(child)
                                             : 128 + g_subprocess_get_term_sig(child);
}
