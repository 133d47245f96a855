/* Standard output and standard error. */
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include "output/text.h"

/* Writes all of `report` to standard output, or fails. */
bool print_report(const GString *report, GError **error);

/* One line on standard error, after "fwprof: ". Control characters are escaped. */
void print_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* What standard output can show. */
TextStyle print_style(void);

#endif
