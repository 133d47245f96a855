#include "model/report.h"

#include <math.h>

#define Z_95 1.96

const char *flat_grain_name(FlatGrain grain)
{
    static const char *const NAMES[] = {
        [FLAT_BY_FUNCTION] = "function",
        [FLAT_BY_LINE] = "line",
        [FLAT_BY_FILE] = "file",
        [FLAT_BY_ADDRESS] = "address",
    };
    return NAMES[grain];
}

Flat *flat_new(const Program *program, const Profile *profile, FlatGrain grain)
{
    Flat *flat = g_new(Flat, 1);
    *flat = (Flat){
        .program = program,
        .profile = profile,
        .grain = grain,
        .rows = g_array_sized_new(FALSE, FALSE, sizeof(FlatRow), program->functions->len + 8),
        .samples = profile_sample_count(profile),
        .period = profile_period(profile),
        .interrupt = PROGRAM_NONE,
        .unknown_caller = PROGRAM_NONE,
        .cut = PROGRAM_NONE,
        .strings = g_string_chunk_new(1024),
    };
    return flat;
}

void flat_free(Flat *flat)
{
    g_array_unref(flat->rows);
    g_string_chunk_free(flat->strings);
    g_free(flat);
}

ProgramLine flat_place(const Flat *flat, uint32_t id)
{
    const FlatRow *row = flat_row(flat, id);
    return row->function != PROGRAM_NONE ? program_place(flat->program, row->start)
                                         : (ProgramLine){row->start, PROGRAM_NONE, 0};
}

static double sampling_variance(const Flat *flat, double samples)
{
    double binomial = flat->samples > 0 ? samples * MAX(0, 1 - samples / (double)flat->samples) : 0;
    return binomial * (1 + flat->profile->extra_variance);
}

static double table_variance(const Flat *flat, const FlatRow *row)
{
    double least = row->kind != FLAT_BLOCKED ? flat->profile->least_variance : 0;
    return MAX(0, row->table_variance + least);
}

double flat_error(const Flat *flat, const FlatRow *row)
{
    if (flat->samples == 0) {
        return 0;
    }
    return Z_95 * sqrt(sampling_variance(flat, row->self) + table_variance(flat, row));
}

/* What it adds that a tree takes only some of the samples. */
static double stride_variance(const Flat *flat, double samples)
{
    return sampling_variance(flat, samples) * MAX(0, flat->profile->stacks.stride - 1);
}

double flat_error_of_stacks(const Flat *flat, double samples, double variance)
{
    return Z_95 *
           sqrt(sampling_variance(flat, samples) + stride_variance(flat, samples) + variance);
}

double graph_error(const Graph *graph, uint32_t id)
{
    const Flat *flat = graph->flat;
    return Z_95 * sqrt(sampling_variance(flat, graph_total(graph, id)) +
                       table_variance(flat, flat_row(flat, id)) +
                       stride_variance(flat, graph->nodes[id].children) + graph->variances[id]);
}

void graph_free(Graph *graph)
{
    g_free(graph->nodes);
    g_array_unref(graph->arcs);
    g_free(graph->callers);
    g_array_unref(graph->cycles);
    g_free(graph->members);
    g_free(graph->variances);
    g_free(graph);
}

static const GraphNode *node_ahead(const Graph *graph, const GArray *ids, guint position)
{
    uint32_t id = position < ids->len ? g_array_index(ids, uint32_t, position) : PROGRAM_NONE;
    return id < graph->flat->rows->len ? &graph->nodes[id] : NULL;
}

static void prefetch_row(const Graph *graph, uint32_t id)
{
    __builtin_prefetch(&graph->nodes[id]);
    __builtin_prefetch(&flat_row(graph->flat, id)->name);
    __builtin_prefetch(&flat_row(graph->flat, id)->kind);
}

/* Each step follows pointers that the one before it fetched, one entry earlier. */
void graph_prefetch(const Graph *graph, const GArray *ids, guint position)
{
    const GraphNode *node = node_ahead(graph, ids, position + 4);
    if (node != NULL) {
        prefetch_row(graph, (uint32_t)(node - graph->nodes));
    }
    node = node_ahead(graph, ids, position + 3);
    for (uint32_t i = 0; node != NULL && i <= node->callee_count && graph->arcs->len > 0; i++) {
        __builtin_prefetch(&graph->callers[node->first_caller]);
        __builtin_prefetch(graph_arc(graph, node->first_callee + i));
    }
    node = node_ahead(graph, ids, position + 2);
    for (uint32_t i = 0; node != NULL && i < node->caller_count; i++) {
        __builtin_prefetch(graph_arc(graph, graph->callers[node->first_caller + i]));
    }
    node = node_ahead(graph, ids, position + 1);
    for (uint32_t i = 0; node != NULL && i < node->caller_count; i++) {
        prefetch_row(graph, graph_arc(graph, graph->callers[node->first_caller + i])->caller);
    }
    for (uint32_t i = 0; node != NULL && i < node->callee_count; i++) {
        prefetch_row(graph, graph_arc(graph, node->first_callee + i)->callee);
    }
}

void selection_free(Selection *selection)
{
    g_array_unref(selection->ids);
    g_free(selection->ignored);
    g_free(selection);
}
