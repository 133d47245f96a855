#include "analysis/graph.h"

#include "model/sort.h"

#define FINISHED UINT32_MAX

/* Tarjan's search for strongly connected components, with its own stack in place of recursion. */
typedef struct {
    Graph *graph;
    uint32_t *number; /* by node: the order of discovery from 1, or 0, or FINISHED */
    uint32_t *lowest; /* by node: the lowest number that it can reach among unfinished nodes */
    uint32_t *tried;  /* by node: how many of its arcs have been followed */
    uint32_t *path;
    uint32_t *unfinished;
    uint32_t path_length;
    uint32_t unfinished_count;
    uint32_t discovered;
    uint32_t member_count;
} Search;

static void merge_arcs(GArray *arcs)
{
    g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(SortEntry), arcs->len);
    g_array_set_size(order, arcs->len);
    g_autofree GraphArc *unsorted = g_memdup2(arcs->data, arcs->len * sizeof(GraphArc));
    for (guint i = 0; i < arcs->len; i++) {
        g_array_index(order, SortEntry, i) =
            (SortEntry){(uint64_t)unsorted[i].caller << 32 | unsorted[i].callee, i};
    }
    sort_by_key(order);
    GraphArc *merged = (GraphArc *)(void *)arcs->data;
    guint count = 0;
    for (guint i = 0; i < order->len; i++) {
        const GraphArc *arc = &unsorted[g_array_index(order, SortEntry, i).index];
        if (i == 0 ||
            g_array_index(order, SortEntry, i).key != g_array_index(order, SortEntry, i - 1).key) {
            merged[count++] =
                (GraphArc){.caller = arc->caller, .callee = arc->callee, .evidence = arc->evidence};
        }
        GraphArc *last = &merged[count - 1];
        last->calls = profile_add(last->calls, arc->calls);
        last->evidence = MIN(last->evidence, arc->evidence);
    }
    g_array_set_size(arcs, count);
}

static void link_nodes(Graph *graph)
{
    for (guint i = 0; i < graph->arcs->len; i++) {
        const GraphArc *arc = graph_arc(graph, i);
        GraphNode *callee = &graph->nodes[arc->callee];
        uint64_t *calls = arc->caller == arc->callee ? &callee->self_calls : &callee->calls;
        *calls = profile_add(*calls, arc->calls);
        callee->caller_count++;
        graph->nodes[arc->caller].callee_count++;
    }
    uint32_t callees = 0;
    uint32_t callers = 0;
    for (guint id = 0; id < graph->flat->rows->len; id++) {
        GraphNode *node = &graph->nodes[id];
        node->cycle = PROGRAM_NONE;
        node->first_callee = callees;
        callees += node->callee_count;
        callers += node->caller_count;
        node->first_caller = callers; /* counts down to its place below */
    }
    for (guint i = graph->arcs->len; i-- > 0;) {
        graph->callers[--graph->nodes[graph_arc(graph, i)->callee].first_caller] = i;
    }
}

static void discover(Search *search, uint32_t id)
{
    search->number[id] = search->lowest[id] = ++search->discovered;
    search->path[search->path_length++] = id;
    search->unfinished[search->unfinished_count++] = id;
}

static void finish_component(Search *search, uint32_t root)
{
    Graph *graph = search->graph;
    GraphCycle cycle = {.first_member = search->member_count};
    bool alone = search->unfinished[search->unfinished_count - 1] == root;
    uint32_t id;
    do {
        id = search->unfinished[--search->unfinished_count];
        search->number[id] = FINISHED;
        graph->members[search->member_count++] = id;
        graph->nodes[id].cycle = alone ? PROGRAM_NONE : graph->cycles->len;
        cycle.member_count++;
    } while (id != root);
    if (!alone) {
        g_array_append_val(graph->cycles, cycle);
    }
}

static void search_from(Search *search, uint32_t root)
{
    discover(search, root);
    while (search->path_length > 0) {
        uint32_t id = search->path[search->path_length - 1];
        const GraphNode *node = &search->graph->nodes[id];
        if (search->tried[id] < node->callee_count) {
            const GraphArc *arc =
                graph_arc(search->graph, node->first_callee + search->tried[id]++);
            if (arc->evidence == GRAPH_STATIC) {
                continue; /* a call that never ran must not change where the time goes */
            }
            if (search->number[arc->callee] == 0) {
                discover(search, arc->callee);
            } else {
                search->lowest[id] = MIN(search->lowest[id], search->number[arc->callee]);
            }
        } else if (search->path_length--, search->lowest[id] == search->number[id]) {
            finish_component(search, id);
        } else {
            uint32_t *parent = &search->lowest[search->path[search->path_length - 1]];
            *parent = MIN(*parent, search->lowest[id]);
        }
    }
}

static void find_cycles(Graph *graph)
{
    size_t count = graph->flat->rows->len;
    uint32_t *memory = g_new0(uint32_t, 5 * count);
    Search search = {.graph = graph,
                     .number = memory,
                     .lowest = memory + count,
                     .tried = memory + 2 * count,
                     .path = memory + 3 * count,
                     .unfinished = memory + 4 * count};
    for (uint32_t id = 0; id < count; id++) {
        if (search.number[id] == 0) {
            search_from(&search, id);
        }
    }
    g_free(memory);
}

static void count_cycle_calls(Graph *graph)
{
    for (guint i = 0; i < graph->arcs->len; i++) {
        const GraphArc *arc = graph_arc(graph, i);
        uint32_t index = graph->nodes[arc->callee].cycle;
        if (index != PROGRAM_NONE && arc->caller != arc->callee) {
            GraphCycle *cycle = graph_cycle(graph, index);
            uint64_t *calls =
                graph_is_recursive(graph, arc) ? &cycle->internal_calls : &cycle->calls;
            *calls = profile_add(*calls, arc->calls);
        }
    }
}

/* The callee's time is final by now. The profiler's is not the program's, so it stays put. */
static void charge_caller(const Graph *graph, GraphArc *arc)
{
    const FlatRow *row = flat_row(graph->flat, arc->callee);
    const GraphNode *node = &graph->nodes[arc->callee];
    if (arc->calls == 0 || row->kind == FLAT_PROFILER || graph_is_recursive(graph, arc)) {
        return;
    }
    GraphCycle whole = {.self = row->self, .children = node->children, .calls = node->calls};
    if (node->cycle != PROGRAM_NONE) {
        whole = *graph_cycle(graph, node->cycle);
    }
    double fraction = (double)arc->calls / (double)whole.calls;
    arc->self = whole.self * fraction;
    arc->children = whole.children * fraction;
}

static void add_to_cycle(Graph *graph, uint32_t id)
{
    const GraphNode *node = &graph->nodes[id];
    if (node->cycle != PROGRAM_NONE) {
        graph_cycle(graph, node->cycle)->self += flat_row(graph->flat, id)->self;
        graph_cycle(graph, node->cycle)->children += node->children;
    }
}

static void propagate(Graph *graph, const double *fractions)
{
    for (guint i = 0; i < graph->flat->rows->len; i++) {
        uint32_t id = graph->members[i];
        GraphNode *node = &graph->nodes[id];
        bool collects = fractions == NULL || fractions[id] > 0;
        for (uint32_t callee = 0; collects && callee < node->callee_count; callee++) {
            GraphArc *arc = graph_arc(graph, node->first_callee + callee);
            charge_caller(graph, arc);
            node->children += arc->self + arc->children;
        }
        add_to_cycle(graph, id);
    }
}

static gint compare_cycles(gconstpointer left, gconstpointer right)
{
    const GraphCycle *a = left;
    const GraphCycle *b = right;
    double difference = (b->self + b->children) - (a->self + a->children);
    return (difference > 0) - (difference < 0);
}

static void rank_cycles(Graph *graph)
{
    g_array_sort(graph->cycles, compare_cycles);
    for (guint index = 0; index < graph->cycles->len; index++) {
        const GraphCycle *cycle = graph_cycle(graph, index);
        for (uint32_t i = 0; i < cycle->member_count; i++) {
            graph->nodes[graph->members[cycle->first_member + i]].cycle = index;
        }
    }
}

Graph *graph_new_without_times(const Flat *flat, GArray *arcs)
{
    merge_arcs(arcs);
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){.flat = flat,
                     .nodes = g_new0(GraphNode, flat->rows->len),
                     .arcs = g_array_ref(arcs),
                     .callers = g_new(uint32_t, arcs->len),
                     .cycles = g_array_new(FALSE, FALSE, sizeof(GraphCycle)),
                     .members = g_new0(uint32_t, flat->rows->len)};
    link_nodes(graph);
    return graph;
}

Graph *graph_new(const Flat *flat, GArray *arcs)
{
    Graph *graph = graph_new_without_times(flat, arcs);
    find_cycles(graph);
    count_cycle_calls(graph);
    propagate(graph, NULL);
    rank_cycles(graph);
    return graph;
}

static void clear_cycle_times(Graph *graph)
{
    for (guint i = 0; i < graph->cycles->len; i++) {
        graph_cycle(graph, i)->self = graph_cycle(graph, i)->children = 0;
    }
}

void graph_sum_cycles(Graph *graph)
{
    clear_cycle_times(graph);
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        add_to_cycle(graph, id);
    }
}

void graph_weigh(Graph *graph, const double *fractions)
{
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        flat_row(graph->flat, id)->self *= fractions[id] > 0;
        graph->nodes[id].children = 0;
    }
    clear_cycle_times(graph);
    propagate(graph, fractions);
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        flat_row(graph->flat, id)->self *= fractions[id];
        graph->nodes[id].children *= fractions[id];
    }
    graph_sum_cycles(graph);
    for (guint i = 0; i < graph->arcs->len; i++) {
        GraphArc *arc = graph_arc(graph, i);
        arc->self *= fractions[arc->caller];
        arc->children *= fractions[arc->caller];
    }
}
