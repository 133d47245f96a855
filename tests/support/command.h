/* Runs programs as a user would, in a scratch folder under build/. */
#ifndef SUPPORT_COMMAND_H
#define SUPPORT_COMMAND_H

#include <glib.h>

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    char *out;
    char *err;
} Command;

/* Empties build/scratch/NAME and makes it the working directory. What a test leaves there stays
 * until its next run. Commands find fwprof on their PATH and the checkout at $SOURCE. */
void command_enter_scratch(const char *name);

/* Runs a shell command line. */
Command *command_run(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Runs a shell command line that must succeed, and returns its standard output. */
char *command_output(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Runs a shell command line that must succeed. */
#define command_do(...) g_free(command_output(__VA_ARGS__))

/* Asserts the way that fwprof refuses: exit status 1, no report, and one line that has `cause`. */
void command_assert_refused(const char *command_line, const char *cause);

void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

#endif
