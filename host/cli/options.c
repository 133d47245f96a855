#include "cli/options.h"

#include "model/error.h"

#include <string.h>

GOptionContext *options_new(const char *operands, const char *summary, const char *example)
{
    GOptionContext *context = g_option_context_new(operands);
    g_autofree char *description = g_strdup_printf("Example:\n  %s\n", example);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, description);
    return context;
}

/* GLib keeps the "--" that ends the options if an operand begins with a dash. */
static void drop_separator(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            memmove(&argv[i], &argv[i + 1], (size_t)(--*argc - i) * sizeof *argv);
            break;
        }
    }
    argv[*argc] = NULL;
}

bool options_parse(GOptionContext *context, int *argc, char ***argv, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, argc, argv, &cause)) {
        return options_fail(error, "%s", cause->message);
    }
    drop_separator(argc, *argv);
    return true;
}

bool options_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, MODEL_ERROR, MODEL_ERROR_USAGE, "%s; see `%s --help`", cause,
                g_get_prgname());
    return false;
}

bool options_parse_time(const char *option, const char *text, double *seconds, GError **error)
{
    static const struct {
        const char *suffix;
        double seconds;
    } UNITS[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const double longest = 1e9;
    if (text == NULL) {
        return true;
    }
    char *suffix = NULL;
    double number = g_ascii_strtod(text, &suffix);
    suffix += *suffix == ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (g_str_equal(suffix, UNITS[i].suffix) && number > 0 &&
            number * UNITS[i].seconds < longest) {
            *seconds = number * UNITS[i].seconds;
            return true;
        }
    }
    return options_fail(error, "%s takes a time such as 500ms, 10s or 5m, not \"%s\"", option,
                        text);
}
