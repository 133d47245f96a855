/* The log of what the debugger did. Each line is in the file before the debugger gets its answer.
 */
#ifndef DEBUG_PORT_JOURNAL_H
#define DEBUG_PORT_JOURNAL_H

#include <glib.h>
#include <stdbool.h>

/* Until this is called, lines go nowhere. */
bool journal_open(const char *path, GError **error);
void journal_add(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
