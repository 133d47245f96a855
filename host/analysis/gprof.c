#include "analysis/gprof.h"

#include "analysis/calls.h"
#include "analysis/cycle_cut.h"
#include "analysis/flat.h"
#include "analysis/gprof_parts.h"
#include "analysis/graph.h"
#include "analysis/measure.h"
#include "analysis/prune.h"
#include "analysis/trees.h"

ProgramDetails gprof_details(const GprofRequest *request)
{
    bool lines = request->by_line || (request->sections & (GPROF_ANNOTATIONS | GPROF_EXECUTIONS));
    for (size_t list = 0; list < GPROF_LISTS; list++) {
        const GPtrArray *specs = request->selectors[list];
        for (guint i = 0; specs != NULL && i < specs->len; i++) {
            lines |= symspec_needs_lines(g_ptr_array_index(specs, i));
        }
    }
    return PROGRAM_CALLS | (lines ? PROGRAM_LINES : 0);
}

static bool *mark_arc_end(const GprofWork *work, GprofList list, guint index)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, g_ptr_array_index(work->request->selectors[list], index));
    return symspec_mark_all(work->report->flat, one, work->report->unmatched);
}

static void delete_arcs(const GprofWork *work, GArray *arcs)
{
    const GPtrArray *list = work->request->selectors[GPROF_ARC_CALLERS];
    for (guint i = 0; list != NULL && i < list->len; i++) {
        g_autofree bool *callers = mark_arc_end(work, GPROF_ARC_CALLERS, i);
        g_autofree bool *callees = mark_arc_end(work, GPROF_ARC_CALLEES, i);
        prune_arcs(arcs, callers, callees);
    }
}

static uint64_t *counted_calls(const Graph *graph)
{
    uint64_t *calls = g_new0(uint64_t, graph->flat->rows->len);
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        calls[id] = flat_row(graph->flat, id)->counted ? graph->nodes[id].calls : 0;
    }
    return calls;
}

/* A cut arc stays in the graph, at its index, like a call that never ran. */
static void break_cycles(GprofReport *report, uint32_t size)
{
    g_autofree bool *cut = cycle_cut(report->graph, size);
    g_autoptr(GArray) arcs = g_array_ref(report->graph->arcs);
    report->cut_calls = g_new0(uint64_t, arcs->len + 1);
    for (guint i = 0; i < arcs->len; i++) {
        GraphArc *arc = graph_arc(report->graph, i);
        if (cut[i]) {
            g_array_append_vals(report->cuts, arc, 1);
            report->cut_calls[i] = arc->calls;
            arc->calls = 0;
            arc->evidence = GRAPH_STATIC;
        }
    }
    graph_free(report->graph);
    report->graph = graph_new(report->flat, arcs);
}

static bool *find_loops(const Graph *graph)
{
    g_autoptr(GArray) arcs = g_array_copy(graph->arcs);
    for (guint i = 0; i < arcs->len; i++) {
        g_array_index(arcs, GraphArc, i).evidence = GRAPH_COUNTED;
    }
    g_autoptr(Graph) whole = graph_new(graph->flat, arcs);
    bool *loops = g_new0(bool, arcs->len + 1);
    for (guint i = 0; i < arcs->len; i++) {
        const GraphArc *arc = graph_arc(graph, i);
        loops[i] = arc->evidence == GRAPH_STATIC && graph_is_recursive(whole, arc) &&
                   !graph_is_recursive(graph, arc);
    }
    return loops;
}

static uint32_t bucket_bytes(const Profile *profile)
{
    double widest = 2;
    for (guint i = 0; i < profile->histograms->len; i++) {
        const ProfileHistogram *histogram =
            &g_array_index(profile->histograms, ProfileHistogram, i);
        widest = MAX(widest, (double)(histogram->high - histogram->low) / (double)histogram->size);
    }
    return (uint32_t)MIN(widest + 0.5, UINT32_MAX);
}

GprofReport *gprof_analyse(const Program *program, const Profile *profile,
                           const GprofRequest *request)
{
    GprofReport *report = gprof_report_new();
    report->flat = flat_by_function(program, profile);
    report->by_line = request->by_line;
    report->bucket_bytes = bucket_bytes(profile);
    g_autoptr(GArray) arcs = calls_resolve(report->flat);
    if (request->static_calls) {
        calls_add_static(program, arcs);
    }
    g_autoptr(Tree) tree = profile_has_stacks(profile) ? trees_top_down(report->flat) : NULL;
    if (tree != NULL) {
        measure_add_arcs(tree, arcs);
    }
    g_autofree uint32_t *owners =
        prune_fold(report->flat, arcs, request->fold_statics, request->fold_dotted);
    GprofWork work = {.report = report, .request = request, .owners = owners, .tree = tree};
    delete_arcs(&work, arcs);
    report->graph = graph_new(report->flat, arcs);
    g_autofree uint64_t *calls = counted_calls(report->graph);
    work.calls = calls;
    if (request->cycle_limit > 0) {
        break_cycles(report, request->cycle_limit);
    }
    if (tree != NULL) {
        measure_graph(report->graph, tree, (MeasureEdits){.owners = owners});
    }
    if (request->static_calls || report->cuts->len > 0) {
        report->loops = find_loops(report->graph);
    }
    if (request->sections & GPROF_FLAT) {
        gprof_find_rows(&work);
    }
    gprof_find_counts(&work);
    if (request->sections & GPROF_GRAPH && request->by_line) {
        gprof_find_sites(&work);
    }
    if (request->sections & GPROF_GRAPH) {
        gprof_find_entries(&work);
    }
    return report;
}
