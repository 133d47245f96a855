#include "analysis/symspec.h"

#include "analysis/select.h"

#include <string.h>

/* The colon that ends a file's name: the last that is not half of C++'s "::". */
static const char *separator_of(const char *spec)
{
    const char *found = NULL;
    for (const char *at = strchr(spec, ':'); at != NULL; at = strchr(at + 1, ':')) {
        if (at[1] == ':') {
            at++;
        } else {
            found = at;
        }
    }
    return found;
}

bool symspec_needs_lines(const char *spec)
{
    return strchr(spec, '.') != NULL || separator_of(spec) != NULL;
}

static bool is_in_file(const char *name, const char *file)
{
    return file[0] == '\0' || g_strcmp0(name, program_file_name(file)) == 0;
}

static bool mark_holders_of_line(const Flat *flat, const char *file, uint64_t number, bool *marks)
{
    const Program *program = flat->program;
    bool any = false;
    for (guint i = 0; i < program->lines->len; i++) {
        const ProgramLine *line = &g_array_index(program->lines, ProgramLine, i);
        if (line->line == number && line->source != PROGRAM_NONE &&
            is_in_file(program_source(program, line->source)->name, file)) {
            uint32_t function = program_function_at(program, line->address);
            if (function != PROGRAM_NONE) {
                any = marks[function] = true;
            }
        }
    }
    return any;
}

bool symspec_mark(const Flat *flat, const char *spec, bool *marks)
{
    const char *separator = separator_of(spec);
    g_autofree char *file = g_strndup(spec, separator != NULL ? (size_t)(separator - spec) : 0);
    const char *name = separator != NULL ? separator + 1 : spec;
    guint64 line = 0;
    bool by_line = g_ascii_string_to_unsigned(name, 10, 1, UINT32_MAX, &line, NULL);
    if (by_line && flat->grain == FLAT_BY_FUNCTION) {
        return mark_holders_of_line(flat, file, line, marks);
    }
    bool any = false;
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        const FlatRow *row = flat_row(flat, id);
        if (is_in_file(row->file, file) &&
            (by_line ? row->line == line : name[0] == '\0' || select_matches(flat, row, name))) {
            any = marks[id] = true;
        }
    }
    return any;
}

bool *symspec_mark_all(const Flat *flat, const GPtrArray *specs, GPtrArray *unmatched)
{
    if (specs == NULL) {
        return NULL;
    }
    bool *marks = g_new0(bool, flat->rows->len + 1);
    for (guint i = 0; i < specs->len; i++) {
        const char *spec = g_ptr_array_index(specs, i);
        if (!symspec_mark(flat, spec, marks) && unmatched != NULL &&
            !g_ptr_array_find_with_equal_func(unmatched, spec, g_str_equal, NULL)) {
            g_ptr_array_add(unmatched, g_strdup(spec));
        }
    }
    return marks;
}
