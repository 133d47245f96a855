#include "model/error.h"

G_DEFINE_QUARK(fwprof_model_error, model_error)

bool model_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(MODEL_ERROR, MODEL_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}
