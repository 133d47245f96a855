/* The error domain of everything above the links. A message is one line: the cause, then the
 * next step. */
#ifndef MODEL_ERROR_H
#define MODEL_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define MODEL_ERROR model_error_quark()

typedef enum {
    MODEL_ERROR_FAILED,
    MODEL_ERROR_USAGE, /* a wrong command line: exit status 2 */
} ModelError;

GQuark model_error_quark(void);

/* Sets a MODEL_ERROR_FAILED and returns false. */
bool model_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
