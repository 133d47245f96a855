/* Which entries gprof's call graph has, and in what order. */
#include "analysis/gprof_parts.h"
#include "analysis/measure.h"
#include "analysis/prune.h"
#include "model/rank.h"

#include <string.h>

/* The cost of profiling is not the program's. C libraries have these names for theirs. */
static bool is_overhead(const FlatRow *row)
{
    static const char *const HOOKS[] = {"mcount", "mcount_internal", "mcleanup", NULL};
    const char *name = row->name + strspn(row->name, "_");
    return row->kind == FLAT_PROFILER || (name[0] == 'm' && g_strv_contains(HOOKS, name));
}

static bool has_run(const GprofWork *work, uint32_t id)
{
    const Graph *graph = work->report->graph;
    const GraphNode *node = &graph->nodes[id];
    bool ran = graph_total(graph, id) > 0 || node->calls > 0 || node->self_calls > 0;
    for (uint32_t i = 0; !ran && i < node->callee_count; i++) {
        const GraphArc *arc = graph_arc(graph, node->first_callee + i);
        ran = arc->calls > 0 || arc->evidence == GRAPH_SAMPLED;
    }
    return ran;
}

/* What ran, and what that could have called, whatever the selectors leave of their time. */
static bool *find_wanted(const GprofWork *work)
{
    const Graph *graph = work->report->graph;
    bool *wanted = g_new0(bool, graph->flat->rows->len);
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        const GraphNode *node = &graph->nodes[id];
        bool ran = has_run(work, id);
        wanted[id] |= ran || (work->request->unused_too && work->owners[id] == id &&
                              id < graph->flat->program->functions->len);
        for (uint32_t i = 0; ran && work->request->static_calls && i < node->callee_count; i++) {
            wanted[graph_arc(graph, node->first_callee + i)->callee] = true;
        }
    }
    return wanted;
}

static void choose_shown(const GprofWork *work, const bool *wanted)
{
    GprofReport *report = work->report;
    guint rows = report->flat->rows->len;
    g_autofree bool *included = gprof_marks(work, GPROF_GRAPH_ONLY);
    g_autofree bool *excluded = gprof_marks(work, GPROF_GRAPH_NOT);
    g_autofree bool *pruned = gprof_marks(work, GPROF_GRAPH_NOT_BELOW);
    g_autofree bool *reached = prune_reach(report->graph, included, pruned);
    report->shown = g_new0(bool, rows + report->graph->cycles->len);
    for (uint32_t id = 0; id < rows; id++) {
        const FlatRow *row = flat_row(report->flat, id);
        bool overhead = is_overhead(row);
        bool hidden = (overhead || symspec_has(excluded, id)) && !symspec_has(included, id);
        report->shown[id] = wanted[id] && reached[id] && !hidden;
        report->graph_total += overhead ? 0 : row->self;
        uint32_t cycle = report->graph->nodes[id].cycle;
        if (cycle != PROGRAM_NONE) {
            report->shown[rows + cycle] |= report->shown[id];
        }
    }
}

/* At equal times GNU gprof puts cycles first, reserved names last, and then goes by calls. */
static Rank rank_of(const GprofReport *report, uint32_t entry)
{
    const GraphCycle *cycle = gprof_entry_cycle(report, entry);
    if (cycle != NULL) {
        return (Rank){cycle->self + cycle->children, 0, "", entry};
    }
    const FlatRow *row = flat_row(report->flat, entry);
    const char *name = row->name;
    uint64_t most = UINT64_MAX >> 2;
    uint64_t tie =
        (name[0] == '_' ? 2 : 1) * (most + 1) + most - MIN(report->graph->nodes[entry].calls, most);
    return (Rank){is_overhead(row) ? 0 : graph_total(report->graph, entry), tie, name, entry};
}

static void number_entries(GprofReport *report, const bool *wanted)
{
    guint rows = report->flat->rows->len;
    guint entries = rows + report->graph->cycles->len;
    g_autoptr(GArray) ranks = g_array_sized_new(FALSE, FALSE, sizeof(Rank), entries);
    for (uint32_t entry = 0; entry < entries; entry++) {
        /* A function with no entry still needs a number if it is another's neighbour. */
        const GraphNode *node = entry < rows ? &report->graph->nodes[entry] : NULL;
        if (node == NULL || wanted[entry] || node->callee_count + node->caller_count > 0) {
            Rank rank = rank_of(report, entry);
            g_array_append_val(ranks, rank);
        }
    }
    report->order = rank_order(ranks);
    report->number = g_new0(uint32_t, entries);
    for (guint i = 0; i < report->order->len; i++) {
        report->number[g_array_index(report->order, uint32_t, i)] = i + 1;
    }
}

void gprof_find_entries(const GprofWork *work)
{
    bool *wanted = find_wanted(work);
    g_autofree bool *included = gprof_marks(work, GPROF_TIME_ONLY);
    g_autofree bool *excluded = gprof_marks(work, GPROF_TIME_NOT);
    if (work->tree != NULL) {
        measure_graph(work->report->graph, work->tree,
                      (MeasureEdits){work->owners, included, excluded});
    } else {
        prune_time(work->report->graph, included, excluded);
    }
    choose_shown(work, wanted);
    number_entries(work->report, wanted);
    g_free(wanted);
}
