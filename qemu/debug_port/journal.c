#include "debug_port/journal.h"

#include "model/error.h"

#include <errno.h>
#include <stdio.h>

static FILE *file;

bool journal_open(const char *path, GError **error)
{
    file = fopen(path, "w");
    return file != NULL || model_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

void journal_add(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (file != NULL && (fprintf(file, "%s\n", line) < 0 || fflush(file) != 0)) {
        g_error("cannot write the log: %s", g_strerror(errno));
    }
}
