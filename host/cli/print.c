#include "cli/print.h"

#include "model/error.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_COLUMNS 80

bool print_report(const GString *report, GError **error)
{
    if (fwrite(report->str, 1, report->len, stdout) != report->len || fflush(stdout) != 0) {
        return model_fail(error, "cannot write the report: %s; check where standard output goes",
                          g_strerror(errno));
    }
    return true;
}

void print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new("fwprof: ");
    text_escaped(line, message);
    g_string_append_c(line, '\n');
    (void)fputs(line->str, stderr);
}

static unsigned terminal_columns(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
        return size.ws_col;
    }
    const char *stated = g_getenv("COLUMNS");
    guint64 columns = 0;
    bool valid = stated != NULL && g_ascii_string_to_unsigned(stated, 10, 1, 9999, &columns, NULL);
    return valid ? (unsigned)columns : USUAL_COLUMNS;
}

TextStyle print_style(void)
{
    if (!isatty(STDOUT_FILENO)) {
        return (TextStyle){0};
    }
    const char *no_colour = g_getenv("NO_COLOR");
    return (TextStyle){
        .columns = terminal_columns(),
        .colour =
            (no_colour == NULL || no_colour[0] == '\0') && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .unicode = g_get_charset(NULL),
    };
}
