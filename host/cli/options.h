/* Command lines. Take text with G_OPTION_ARG_FILENAME, which passes any bytes in any locale. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

/* `operands` is such as "[FILE...]", and `example` a whole command line. Add options to it with
 * g_option_context_add_main_entries(). */
GOptionContext *options_new(const char *operands, const char *summary, const char *example);

/* Leaves the operands in `argv` from index 1, ending with NULL. Handles --help, and exits then. */
bool options_parse(GOptionContext *context, int *argc, char ***argv, GError **error);

/* Sets a usage error that points at --help, and returns false. */
bool options_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
