/* gprof's execution counts, alone or beside the source. */
#include "analysis/gprof_parts.h"
#include "model/sort.h"

static void add_count(const Program *program, GArray *counts, uint32_t function, uint64_t address,
                      uint64_t count)
{
    GprofCount added = {program_place(program, address), count, function};
    g_array_append_val(counts, added);
}

static gint compare_counts(gconstpointer left, gconstpointer right)
{
    const ProgramLine *a = &((const GprofCount *)left)->place;
    const ProgramLine *b = &((const GprofCount *)right)->place;
    if (a->source != b->source) {
        return a->source < b->source ? -1 : 1;
    }
    if (a->line != b->line) {
        return a->line < b->line ? -1 : 1;
    }
    return (a->address > b->address) - (a->address < b->address);
}

/* Repeated records of a block add up. */
static bool absorb_count(void *kept, const void *next)
{
    GprofCount *into = kept;
    const GprofCount *count = next;
    bool same = into->place.address == count->place.address;
    into->count = profile_add(into->count, same ? count->count : 0);
    return same;
}

static void find_counts(const GprofWork *work, GprofList only, GprofList except, bool blocks,
                        GArray *counts)
{
    const Flat *flat = work->report->flat;
    const Program *program = flat->program;
    g_autofree bool *included = gprof_marks(work, only);
    g_autofree bool *excluded = gprof_marks(work, except);
    bool *has_first_block = g_new0(bool, flat->rows->len);
    for (guint i = 0; blocks && i < flat->profile->blocks->len; i++) {
        const ProfileBlock *block = &g_array_index(flat->profile->blocks, ProfileBlock, i);
        uint32_t id = program_function_at(program, block->address);
        if (id != PROGRAM_NONE && symspec_keeps(included, excluded, id)) {
            add_count(program, counts, work->owners[id], block->address, block->count);
            has_first_block[id] |= block->address == flat_row(flat, id)->start;
        }
    }
    /* Where hooks can be seen, a function without one is not known to have gone unused. */
    bool all_counted = flat->profile->counts_calls && !program_has_hooks(program);
    for (uint32_t id = 0; id < program->functions->len; id++) {
        const FlatRow *row = flat_row(flat, id);
        if ((row->counted || all_counted) && work->owners[id] == id && !has_first_block[id] &&
            symspec_keeps(included, excluded, id)) {
            add_count(program, counts, id, row->start, work->calls[id]);
        }
    }
    g_array_sort(counts, compare_counts);
    sort_merge_neighbours(counts, absorb_count);
    g_free(has_first_block);
}

static void drop_rare(GArray *counts, uint64_t least)
{
    guint kept = 0;
    for (guint i = 0; i < counts->len; i++) {
        GprofCount count = g_array_index(counts, GprofCount, i);
        if (count.count >= least) {
            g_array_index(counts, GprofCount, kept++) = count;
        }
    }
    g_array_set_size(counts, kept);
}

void gprof_find_counts(const GprofWork *work)
{
    const GprofRequest *request = work->request;
    GprofReport *report = work->report;
    if (request->sections & GPROF_ANNOTATIONS) {
        find_counts(work, GPROF_ANNOTATIONS_ONLY, GPROF_ANNOTATIONS_NOT, true, report->annotations);
    }
    if (request->sections & GPROF_EXECUTIONS) {
        find_counts(work, GPROF_EXECUTIONS_ONLY, GPROF_EXECUTIONS_NOT, request->by_line,
                    report->executions);
        drop_rare(report->executions, MAX(request->least_executions, !request->unused_too));
    }
}
