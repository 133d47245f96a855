/* gprof's flat profile. */
#include "analysis/flat.h"
#include "analysis/gprof_parts.h"
#include "model/rank.h"

static void add_calls(const GprofWork *work, GprofRow *row)
{
    row->calls = work->calls[row->id];
    if (row->calls > 0) {
        row->self_per_call = flat_row(work->report->flat, row->id)->self / (double)row->calls;
        row->total_per_call = graph_total(work->report->graph, row->id) / (double)row->calls;
    }
}

static bool is_listed(const GprofWork *work, uint32_t id, double self)
{
    bool is_code = flat_row(work->report->flat, id)->function != PROGRAM_NONE;
    return self > 0 || work->calls[id] > 0 ||
           (work->request->unused_too && is_code && work->owners[id] == id);
}

static void add_function(const GprofWork *work, uint32_t id, double self, GArray *rows)
{
    const FlatRow *function = flat_row(work->report->flat, id);
    if (is_listed(work, id, self)) {
        GprofRow row = {id, function->name, flat_place(work->report->flat, id), .self = self};
        add_calls(work, &row);
        g_array_append_val(rows, row);
    }
}

static void add_functions(const GprofWork *work, GArray *rows)
{
    const Flat *flat = work->report->flat;
    g_autofree bool *included = gprof_marks(work, GPROF_FLAT_ONLY);
    g_autofree bool *excluded = gprof_marks(work, GPROF_FLAT_NOT);
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        if (symspec_keeps(included, excluded, id)) {
            add_function(work, id, flat_row(flat, id)->self, rows);
        }
    }
}

static bool is_first_line(const Program *program, const FlatRow *line)
{
    uint64_t start = program_function(program, line->function)->start;
    ProgramLine first = program_place(program, start);
    return first.source == line->source && first.line == line->line;
}

/* A function's calls go on its first line, which gets a row even if it has no samples. */
static void add_lines(const GprofWork *work, GArray *rows)
{
    const Flat *flat = work->report->flat;
    Flat *lines = work->report->lines = flat_by(flat->program, flat->profile, FLAT_BY_LINE, false);
    GPtrArray *const *selectors = work->request->selectors;
    g_autofree bool *included = symspec_mark_all(lines, selectors[GPROF_FLAT_ONLY], NULL);
    g_autofree bool *excluded = symspec_mark_all(lines, selectors[GPROF_FLAT_NOT], NULL);
    bool *has_first_line = g_new0(bool, flat->rows->len);
    for (uint32_t i = 0; i < lines->rows->len; i++) {
        const FlatRow *line = flat_row(lines, i);
        GprofRow row = {
            PROGRAM_NONE, line->name, {line->start, line->source, line->line}, .self = line->self};
        if (line->function != PROGRAM_NONE) {
            row.id = work->owners[line->function];
            row.name = flat_row(flat, row.id)->name;
            if (row.id == line->function && is_first_line(flat->program, line)) {
                has_first_line[row.id] = true;
                add_calls(work, &row);
            }
        }
        if (symspec_keeps(included, excluded, i)) {
            g_array_append_val(rows, row);
        }
    }
    g_autofree bool *functions_in = gprof_marks(work, GPROF_FLAT_ONLY);
    g_autofree bool *functions_out = gprof_marks(work, GPROF_FLAT_NOT);
    for (uint32_t id = 0; id < flat->program->functions->len; id++) {
        if (!has_first_line[id] && symspec_keeps(functions_in, functions_out, id)) {
            add_function(work, id, 0, rows);
        }
    }
    g_free(has_first_line);
}

void gprof_find_rows(const GprofWork *work)
{
    GprofReport *report = work->report;
    g_autoptr(GArray) rows =
        g_array_sized_new(FALSE, FALSE, sizeof(GprofRow), report->flat->rows->len);
    if (work->request->by_line) {
        add_lines(work, rows);
    } else {
        add_functions(work, rows);
    }
    g_autoptr(GArray) ranks = g_array_sized_new(FALSE, FALSE, sizeof(Rank), rows->len);
    g_array_set_size(ranks, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        const GprofRow *row = &g_array_index(rows, GprofRow, i);
        const char *name = report->by_line ? NULL : row->name;
        g_array_index(ranks, Rank, i) = (Rank){row->self, ~row->calls, name, i};
        report->flat_total += row->self;
    }
    g_autoptr(GArray) order = rank_order(ranks);
    g_array_set_size(report->rows, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        g_array_index(report->rows, GprofRow, i) =
            g_array_index(rows, GprofRow, g_array_index(order, uint32_t, i));
    }
}
