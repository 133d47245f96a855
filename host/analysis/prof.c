#include "analysis/prof.h"

#include "analysis/hits.h"
#include "analysis/prune.h"
#include "model/rank.h"
#include "model/sort.h"

void prof_group_statics(Flat *flat)
{
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 0; id < flat->program->functions->len; id++) {
        const ProgramFunction *function = program_function(flat->program, id);
        if (!function->local) {
            continue;
        }
        gpointer file = (gpointer)(function->file != NULL ? function->file : "other files");
        uint32_t group = GPOINTER_TO_UINT(g_hash_table_lookup(groups, file));
        if (group == 0) {
            g_autofree char *name = g_strdup_printf("<statics of %s>", (const char *)file);
            group =
                hits_append_row(flat, FLAT_FUNCTION, g_string_chunk_insert(flat->strings, name), 0);
            flat_row(flat, group)->start = function->start;
            flat_row(flat, group)->end = function->end;
            g_hash_table_insert(groups, file, GUINT_TO_POINTER(group));
        }
        prune_fold_row(flat_row(flat, id), flat_row(flat, group));
        flat_row(flat, id)->function = PROGRAM_NONE;
    }
}

static Rank rank_of(const FlatRow *row, uint32_t id, ProfOrder order)
{
    if (order == PROF_BY_ADDRESS) {
        return (Rank){0, row->end > row->start ? row->start : UINT64_MAX, row->label, id};
    }
    if (order == PROF_BY_CALLS) {
        return (Rank){(double)row->calls, sort_key_descending(row->self), row->label, id};
    }
    return (Rank){row->self, ~row->calls, row->label, id};
}

GArray *prof_order(const Flat *flat, ProfOrder order, bool unused_too)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        const FlatRow *row = flat_row(flat, id);
        if (row->self > 0 || row->calls > 0 || (unused_too && row->function != PROGRAM_NONE)) {
            Rank rank = rank_of(row, id, order);
            g_array_append_val(ranks, rank);
        }
    }
    return rank_order(ranks);
}
