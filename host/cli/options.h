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

/* Reads a time such as 500ms, 10s, 5m or 2h; a bare number is seconds. NULL leaves `seconds`. */
bool options_parse_time(const char *option, const char *text, double *seconds, GError **error);

/* Sets a usage error that points at --help, and returns false. */
bool options_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
