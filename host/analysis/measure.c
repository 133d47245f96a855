#include "analysis/measure.h"

#include "analysis/graph.h"
#include "analysis/symspec.h"

/* What is known of a node of the tree. */
typedef struct {
    uint32_t row;
    uint32_t arc; /* that leads to it, or PROGRAM_NONE */
    bool kept;
    double self;
    double children;
} Share;

static uint32_t caller_of(const Tree *tree, const TreeNode *node)
{
    return node->parent != PROGRAM_NONE ? tree_node(tree, node->parent)->row
           : node->handler              ? tree->flat->interrupt
                                        : PROGRAM_NONE;
}

void measure_add_arcs(const Tree *top_down, GArray *arcs)
{
    for (guint i = 0; i < top_down->nodes->len; i++) {
        const TreeNode *node = tree_node(top_down, i);
        GraphArc arc = {caller_of(top_down, node), node->row, .evidence = GRAPH_SAMPLED};
        if (arc.caller != PROGRAM_NONE) {
            g_array_append_val(arcs, arc);
        }
    }
}

static uint32_t find_arc(const Graph *graph, uint32_t caller, uint32_t callee)
{
    const GraphNode *node = &graph->nodes[caller];
    for (uint32_t i = node->first_callee; i < node->first_callee + node->callee_count; i++) {
        if (graph_arc(graph, i)->callee == callee) {
            return graph_arc(graph, i)->evidence != GRAPH_STATIC ? i : PROGRAM_NONE;
        }
    }
    return PROGRAM_NONE;
}

static uint32_t owner_of(const MeasureEdits *edits, uint32_t row)
{
    return edits->owners != NULL ? edits->owners[row] : row;
}

static bool is_kept(const MeasureEdits *edits, uint32_t row, bool inherited)
{
    return symspec_has(edits->included, row) || (inherited && !symspec_has(edits->excluded, row));
}

static Share *find_shares(const Graph *graph, const Tree *tree, const MeasureEdits *edits)
{
    Share *shares = g_new0(Share, tree->nodes->len);
    for (guint i = 0; i < tree->nodes->len; i++) {
        const TreeNode *node = tree_node(tree, i);
        uint32_t caller = caller_of(tree, node);
        Share *share = &shares[i];
        share->row = owner_of(edits, node->row);
        share->arc = caller != PROGRAM_NONE ? find_arc(graph, owner_of(edits, caller), share->row)
                                            : PROGRAM_NONE;
        bool linked = share->arc != PROGRAM_NONE && node->parent != PROGRAM_NONE;
        share->kept = is_kept(edits, share->row,
                              linked ? shares[node->parent].kept : edits->included == NULL);
        share->self = share->kept ? node->self : 0;
    }
    for (guint i = tree->nodes->len; i-- > 0;) {
        uint32_t parent = tree_node(tree, i)->parent;
        if (parent != PROGRAM_NONE && shares[i].arc != PROGRAM_NONE && shares[parent].kept) {
            shares[parent].children += shares[i].self + shares[i].children;
        }
    }
    return shares;
}

static void drop_unkept_time(Graph *graph, const Tree *tree, const Share *shares,
                             const MeasureEdits *edits)
{
    guint rows = graph->flat->rows->len;
    double *all = g_new0(double, rows);
    double *kept = g_new0(double, rows);
    for (guint i = 0; i < tree->nodes->len; i++) {
        all[shares[i].row] += tree_node(tree, i)->self;
        kept[shares[i].row] += shares[i].self;
    }
    for (uint32_t id = 0; id < rows; id++) {
        flat_row(graph->flat, id)->self *=
            all[id] > 0 ? kept[id] / all[id] : is_kept(edits, id, edits->included == NULL);
    }
    g_free(all);
    g_free(kept);
}

/* Where the outermost node of an arc or a function ends tells which nodes are its recursions. */
static void measure_arcs(Graph *graph, const Tree *tree, const Share *shares)
{
    uint32_t *ends = g_new0(uint32_t, graph->arcs->len + 1);
    for (guint i = 0; i < graph->arcs->len; i++) {
        graph_arc(graph, i)->self = graph_arc(graph, i)->children = 0;
    }
    for (guint i = 0; i < tree->nodes->len; i++) {
        uint32_t index = shares[i].arc;
        uint32_t parent = tree_node(tree, i)->parent;
        if (index == PROGRAM_NONE || i < ends[index] ||
            (parent != PROGRAM_NONE && !shares[parent].kept) ||
            graph_is_recursive(graph, graph_arc(graph, index))) {
            continue;
        }
        ends[index] = tree_node(tree, i)->end;
        GraphArc *arc = graph_arc(graph, index);
        arc->self += shares[i].self;
        arc->children += shares[i].children;
    }
    g_free(ends);
}

static void measure_functions(Graph *graph, const Tree *tree, const Share *shares)
{
    uint32_t *ends = g_new0(uint32_t, graph->flat->rows->len);
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        graph->nodes[id].children = graph->variances[id] = 0;
    }
    for (guint i = 0; i < tree->nodes->len; i++) {
        uint32_t id = shares[i].row;
        if (i < ends[id]) {
            graph->nodes[id].children -= shares[i].self;
        } else if (shares[i].kept) {
            ends[id] = tree_node(tree, i)->end;
            graph->nodes[id].children += shares[i].children;
            graph->variances[id] += ends[id] > i + 1 ? tree_node(tree, i)->variance : 0;
        }
    }
    g_free(ends);
}

static double time_on_arcs(const Graph *graph, const GraphNode *node)
{
    double time = 0;
    for (uint32_t i = 0; i < node->callee_count; i++) {
        const GraphArc *arc = graph_arc(graph, node->first_callee + i);
        time += arc->self + arc->children;
    }
    return time;
}

static bool calls_anything(const Program *program, const FlatRow *row)
{
    guint first = program_first_call(program, row->start);
    return first < program->calls->len &&
           g_array_index(program->calls, ProgramCall, first).address < row->end;
}

/* The two come from different counts, whose noise could take their sum past the whole. */
static double at_most_the_rest(const Flat *flat, double children, double self)
{
    return MAX(0, MIN(children, (double)flat->samples - self));
}

/* A cycle's member has only the time of its callees outside that, as in gprof. */
static void settle(Graph *graph, uint32_t id)
{
    const Flat *flat = graph->flat;
    const FlatRow *row = flat_row(flat, id);
    GraphNode *node = &graph->nodes[id];
    if (node->cycle != PROGRAM_NONE || id == flat->interrupt) {
        node->children = time_on_arcs(graph, node);
    }
    node->children = at_most_the_rest(flat, node->children, row->self);
    if (id == flat->cut || id == flat->interrupt || calls_anything(flat->program, row)) {
        graph->variances[id] += flat->profile->stacks.least_variance;
    }
}

void measure_graph(Graph *graph, const Tree *top_down, MeasureEdits edits)
{
    g_free(graph->variances);
    graph->variances = g_new(double, graph->flat->rows->len);
    Share *shares = find_shares(graph, top_down, &edits);
    if (edits.included != NULL || edits.excluded != NULL) {
        drop_unkept_time(graph, top_down, shares, &edits);
    }
    measure_arcs(graph, top_down, shares);
    measure_functions(graph, top_down, shares);
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        settle(graph, id);
    }
    graph_sum_cycles(graph);
    for (guint i = 0; i < graph->cycles->len; i++) {
        GraphCycle *cycle = graph_cycle(graph, i);
        cycle->children = at_most_the_rest(graph->flat, cycle->children, cycle->self);
    }
    g_free(shares);
}
