#include "analysis/select.h"

#include "model/sort.h"

#include <string.h>

#define PROFILER_ROWS 3 /* that may follow a limited report */

static bool text_matches(const char *pattern, const char *text)
{
    if (text == NULL) {
        return false;
    }
    return strpbrk(pattern, "*?") == NULL ? strcmp(pattern, text) == 0
                                          : g_pattern_match_simple(pattern, text);
}

/* The length of a name without ".isra.0", or without "(int) const [clone .cold]". */
static size_t stem_length(const char *name)
{
    const char *at = strrchr(name, ')');
    if (at == NULL) {
        return strcspn(name, ".");
    }
    for (int depth = 1; depth > 0 && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    return (size_t)(at - name);
}

bool select_matches(const Flat *flat, const FlatRow *row, const char *pattern)
{
    if (text_matches(pattern, row->name) || text_matches(pattern, row->label) ||
        text_matches(pattern, row->file)) {
        return true;
    }
    if (row->function == PROGRAM_NONE) {
        return false;
    }
    const char *symbol = program_function(flat->program, row->function)->symbol;
    g_autofree char *stem = g_strndup(row->name, stem_length(row->name));
    return text_matches(pattern, stem) || (row->kind != FLAT_INLINED && !strcmp(pattern, symbol));
}

static bool matches_any(const Flat *flat, const FlatRow *row, char **patterns)
{
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        if (select_matches(flat, row, *patterns)) {
            return true;
        }
    }
    return false;
}

bool *select_marks(const Flat *flat, char **patterns, bool otherwise)
{
    bool *marks = g_new(bool, flat->rows->len);
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        marks[id] = patterns != NULL ? matches_any(flat, flat_row(flat, id), patterns) : otherwise;
    }
    return marks;
}

static bool in_scope(const Flat *flat, const Graph *graph, uint32_t id, SelectScope scope)
{
    const FlatRow *row = flat_row(flat, id);
    bool linked =
        graph != NULL && graph->nodes[id].caller_count + graph->nodes[id].callee_count > 0;
    return row->self > 0 || row->calls > 0 || row->incomplete || linked ||
           (scope == SELECT_COUNTED && row->counted) ||
           (scope == SELECT_ALL && row->function != PROGRAM_NONE);
}

static bool in_focus(const Flat *flat, const FlatRow *row, const SelectFilter *filter)
{
    return (!filter->functions_only || row->function != PROGRAM_NONE) &&
           (filter->focus == NULL || matches_any(flat, row, filter->focus)) &&
           (filter->name == NULL || select_matches(flat, row, filter->name));
}

/* Equal times go by calls, fewest first in a graph, where those are the outer functions. */
static void rank(const Flat *flat, const Graph *graph, bool by_total, GArray *ranked)
{
    SortEntry *entries = (SortEntry *)(void *)ranked->data;
    for (guint i = 0; i < ranked->len; i++) {
        uint64_t calls = flat_row(flat, entries[i].index)->calls;
        entries[i].key = by_total ? calls : ~calls;
    }
    sort_by_key(ranked);
    for (guint i = 0; i < ranked->len; i++) {
        uint32_t id = entries[i].index;
        entries[i].key =
            sort_key_descending(by_total ? graph_total(graph, id) : flat_row(flat, id)->self);
    }
    sort_by_key(ranked);
}

static void hide(Selection *selection, const FlatRow *row)
{
    selection->hidden_rows++;
    selection->hidden_self += row->self;
}

/* Takes the profiler's rows or the others, up to a limit, and returns what is left of that. */
static guint take(Selection *selection, const Flat *flat, const GArray *ranked, bool profiler,
                  guint limit)
{
    for (guint i = 0; i < ranked->len; i++) {
        uint32_t id = g_array_index(ranked, SortEntry, i).index;
        if ((flat_row(flat, id)->kind == FLAT_PROFILER) != profiler) {
            continue;
        }
        if (limit > 0) {
            g_array_append_val(selection->ids, id);
            limit--;
        } else {
            hide(selection, flat_row(flat, id));
        }
    }
    return limit;
}

Selection *select_rows(const Flat *flat, const Graph *graph, const SelectFilter *filter)
{
    Selection *selection = g_new0(Selection, 1);
    selection->ignored = g_new0(bool, flat->rows->len);
    g_autoptr(GArray) ranked = g_array_sized_new(FALSE, FALSE, sizeof(SortEntry), flat->rows->len);
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        const FlatRow *row = flat_row(flat, id);
        if (!in_scope(flat, graph, id, filter->scope)) {
            continue;
        }
        selection->ignored[id] = matches_any(flat, row, filter->ignore);
        if (selection->ignored[id] || !in_focus(flat, row, filter)) {
            hide(selection, row);
        } else {
            g_array_append_val(ranked, ((SortEntry){.index = id}));
        }
    }
    rank(flat, graph, filter->by_total, ranked);
    selection->ids = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), ranked->len);
    guint limit = filter->top > 0 ? filter->top : G_MAXUINT;
    guint left = take(selection, flat, ranked, false, limit);
    selection->cut_to_fit = filter->top_is_default && left == 0;
    take(selection, flat, ranked, true,
         filter->functions_only ? left : MAX(left, MIN(limit, PROFILER_ROWS)));
    return selection;
}
