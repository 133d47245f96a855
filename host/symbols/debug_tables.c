#include "symbols/debug_tables.h"

#include "model/sort.h"
#include "model/spans.h"

#include <stdlib.h>

#define MD5_SIZE 16

typedef struct {
    uint64_t start;
    uint64_t end;
    guint first; /* in `rows` */
    guint count;
} Sequence;

struct DebugTables {
    Program *program;
    GHashTable *sources; /* path to index plus 1 */
    GArray *rows;        /* ProgramLine */
    guint closed_rows;
    GArray *sequences;
    GArray *doubtful; /* Sequence */
    GArray *inline_ranges;
};

DebugTables *debug_tables_new(Program *program)
{
    g_array_set_size(program->sources, 0);
    g_array_set_size(program->lines, 0);
    g_array_set_size(program->inlines, 0);
    g_array_set_size(program->inline_spans, 0);
    DebugTables tables = {.program = program,
                          .sources = g_hash_table_new(g_str_hash, g_str_equal),
                          .rows = g_array_new(FALSE, FALSE, sizeof(ProgramLine)),
                          .sequences = g_array_new(FALSE, FALSE, sizeof(Sequence)),
                          .doubtful = g_array_new(FALSE, FALSE, sizeof(Sequence)),
                          .inline_ranges = g_array_new(FALSE, FALSE, sizeof(ProgramSpan))};
    return g_memdup2(&tables, sizeof tables);
}

uint32_t debug_tables_source(DebugTables *tables, const char *path, const uint8_t *md5)
{
    Program *program = tables->program;
    g_autofree char *tidy =
        g_path_is_absolute(path) ? g_canonicalize_filename(path, NULL) : g_strdup(path);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(tables->sources, tidy));
    if (number == 0) {
        char *kept = g_string_chunk_insert(program->strings, tidy);
        ProgramSource source = {kept, program_file_name(kept), NULL};
        number = g_array_append_val(program->sources, source)->len;
        g_hash_table_insert(tables->sources, kept, GUINT_TO_POINTER(number));
    }
    if (md5 != NULL && program_source(program, number - 1)->digest == NULL) {
        char hex[2 * MD5_SIZE + 1];
        for (size_t i = 0; i < MD5_SIZE; i++) {
            g_snprintf(hex + 2 * i, 3, "%02x", md5[i]);
        }
        program_source(program, number - 1)->digest = g_string_chunk_insert(program->strings, hex);
    }
    return number - 1;
}

void debug_tables_line(DebugTables *tables, ProgramLine line)
{
    g_array_append_val(tables->rows, line);
}

static const ProgramLine *first_row(const DebugTables *tables, const Sequence *sequence)
{
    return &g_array_index(tables->rows, ProgramLine, sequence->first);
}

void debug_tables_end_sequence(DebugTables *tables, uint64_t end)
{
    const Program *program = tables->program;
    Sequence sequence = {0, end, tables->closed_rows, tables->rows->len - tables->closed_rows};
    tables->closed_rows = tables->rows->len;
    if (sequence.count == 0 || end <= first_row(tables, &sequence)->address) {
        return;
    }
    sequence.start = first_row(tables, &sequence)->address;
    if (sequence.start != 0) {
        g_array_append_val(tables->sequences, sequence);
    } else if (program_function_at(program, 0) != PROGRAM_NONE &&
               program_span_at(program, end - 1).end == end) {
        g_array_append_val(tables->doubtful, sequence);
    }
}

bool debug_tables_has_doubt(const DebugTables *tables)
{
    return tables->doubtful->len > 0;
}

void debug_tables_end_unit(DebugTables *tables, uint32_t line_at_zero)
{
    const Sequence *nearest = NULL;
    long long least = 0;
    for (guint i = 0; line_at_zero != 0 && i < tables->doubtful->len; i++) {
        const Sequence *sequence = &g_array_index(tables->doubtful, Sequence, i);
        long long distance = llabs((long long)first_row(tables, sequence)->line - line_at_zero);
        if (nearest == NULL || distance < least) {
            nearest = sequence;
            least = distance;
        }
    }
    if (nearest != NULL) {
        g_array_append_vals(tables->sequences, nearest, 1);
    }
    g_array_set_size(tables->doubtful, 0);
    tables->closed_rows = tables->rows->len;
}

uint32_t debug_tables_inline(DebugTables *tables, ProgramInline copy)
{
    return g_array_append_val(tables->program->inlines, copy)->len - 1;
}

void debug_tables_inline_range(DebugTables *tables, ProgramSpan range)
{
    if (range.start < range.end) {
        g_array_append_val(tables->inline_ranges, range);
    }
}

/* Of several rows at one address the last holds, and a row that changes nothing is dropped. */
static void keep_row(ProgramLine *lines, guint *count, ProgramLine row)
{
    if (*count > 0 && lines[*count - 1].address == row.address) {
        --*count;
    }
    if (*count == 0 || lines[*count - 1].source != row.source ||
        lines[*count - 1].line != row.line) {
        lines[(*count)++] = row;
    }
}

/* A function's first row is its own; later ones may be of code inlined from a header. */
static void name_file(const Program *program, guint *next_function, const ProgramLine *row)
{
    for (; *next_function < program->functions->len; ++*next_function) {
        ProgramFunction *function = program_function(program, *next_function);
        if (function->start > row->address) {
            return;
        }
        if (function->file == NULL && row->address < function->end && row->source != PROGRAM_NONE) {
            function->file = program_source(program, row->source)->name;
        }
    }
}

static void finish_lines(const DebugTables *tables)
{
    Program *program = tables->program;
    sort_by_key(tables->sequences);
    g_array_set_size(program->lines, tables->rows->len + tables->sequences->len);
    ProgramLine *lines = (ProgramLine *)(void *)program->lines->data;
    guint count = 0;
    guint next_function = 0;
    uint64_t reached = 0;
    for (guint i = 0; i < tables->sequences->len; i++) {
        const Sequence *sequence = &g_array_index(tables->sequences, Sequence, i);
        if (sequence->start < reached) {
            continue; /* identical code that the linker folded into one copy */
        }
        const ProgramLine *rows = first_row(tables, sequence);
        for (const ProgramLine *row = rows; row < rows + sequence->count; row++) {
            if (row->address >= reached && row->address < sequence->end) {
                reached = row->address;
                name_file(program, &next_function, row);
                keep_row(lines, &count, *row);
            }
        }
        reached = sequence->end;
        keep_row(lines, &count, (ProgramLine){reached, PROGRAM_NONE, 0});
    }
    g_array_set_size(program->lines, count);
}

void debug_tables_finish(DebugTables *tables)
{
    finish_lines(tables);
    sort_by_key(tables->inline_ranges);
    spans_flatten(tables->inline_ranges, tables->program->inline_spans);
    g_hash_table_unref(tables->sources);
    g_array_unref(tables->rows);
    g_array_unref(tables->sequences);
    g_array_unref(tables->doubtful);
    g_array_unref(tables->inline_ranges);
    g_free(tables);
}
