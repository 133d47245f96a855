#include "analysis/cycle_cut.h"

#include "model/sort.h"

/* How many arcs may be looked at, in all, to see which cuts can be undone. */
#define BUDGET 30000000

typedef struct {
    uint32_t depth; /* in the search, from 1; 0 until it is met */
    uint32_t tried;
    bool on_path;
    uint32_t below; /* the number of the latest trial whose callee leads here */
    uint32_t above; /* and of the latest whose caller this also leads to */
} Mark;

typedef struct {
    const Graph *graph;
    uint32_t size;
    bool *cut;
    Mark *marks;
    uint32_t *stack;
    uint32_t *by_weight; /* arcs in the graph's order of callers; most calls first for each */
    GArray *closing;     /* SortEntry: the arcs that lead back to a function on the path */
    uint32_t trial;
    int64_t budget;
} Cutter;

static uint32_t *order_by_weight(const Graph *graph)
{
    g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(SortEntry), graph->arcs->len);
    for (guint i = 0; i < graph->arcs->len; i++) {
        g_array_append_val(order, ((SortEntry){~graph_arc(graph, i)->calls, i}));
    }
    sort_by_key(order);
    uint32_t *by_weight = g_new0(uint32_t, order->len);
    uint32_t *placed = g_new0(uint32_t, graph->flat->rows->len);
    for (guint i = 0; i < order->len; i++) {
        uint32_t index = g_array_index(order, SortEntry, i).index;
        uint32_t caller = graph_arc(graph, index)->caller;
        by_weight[graph->nodes[caller].first_callee + placed[caller]++] = index;
    }
    g_free(placed);
    return by_weight;
}

static bool binds_cycle(const Cutter *cutter, uint32_t index)
{
    const GraphArc *arc = graph_arc(cutter->graph, index);
    return !cutter->cut[index] && arc->evidence != GRAPH_STATIC && arc->caller != arc->callee &&
           graph_is_recursive(cutter->graph, arc);
}

/* The member that is called most from outside. */
static uint32_t entrance_of(const Graph *graph, const GraphCycle *cycle)
{
    uint32_t entrance = PROGRAM_NONE;
    uint64_t most = 0;
    for (uint32_t member = 0; member < cycle->member_count; member++) {
        uint32_t id = graph->members[cycle->first_member + member];
        const GraphNode *node = &graph->nodes[id];
        uint64_t calls = 0;
        for (uint32_t i = 0; i < node->caller_count; i++) {
            const GraphArc *arc = graph_arc(graph, graph->callers[node->first_caller + i]);
            calls = profile_add(calls, graph_is_recursive(graph, arc) ? 0 : arc->calls);
        }
        if (calls >= most) {
            most = calls;
            entrance = id;
        }
    }
    return entrance;
}

/* Goes down the busiest calls first, so that the arcs left to lead back up are the rarer ones. */
static void cut_closing_arcs(Cutter *cutter, uint32_t entrance)
{
    uint32_t depth = 0;
    cutter->stack[depth++] = entrance;
    cutter->marks[entrance] = (Mark){.depth = depth, .on_path = true};
    while (depth > 0) {
        uint32_t id = cutter->stack[depth - 1];
        const GraphNode *node = &cutter->graph->nodes[id];
        Mark *mark = &cutter->marks[id];
        if (mark->tried == node->callee_count) {
            mark->on_path = false;
            depth--;
            continue;
        }
        uint32_t index = cutter->by_weight[node->first_callee + mark->tried++];
        const GraphArc *arc = graph_arc(cutter->graph, index);
        if (!binds_cycle(cutter, index)) {
            continue;
        }
        if (cutter->marks[arc->callee].depth == 0) {
            cutter->stack[depth++] = arc->callee;
            cutter->marks[arc->callee] = (Mark){.depth = depth, .on_path = true};
        } else if (cutter->marks[arc->callee].on_path) {
            cutter->cut[index] = true;
            g_array_append_val(cutter->closing, ((SortEntry){~arc->calls, index}));
        }
    }
}

static void mark_below(Cutter *cutter, uint32_t start)
{
    uint32_t count = 0;
    cutter->stack[count++] = start;
    cutter->marks[start].below = cutter->trial;
    while (count > 0) {
        const GraphNode *node = &cutter->graph->nodes[cutter->stack[--count]];
        cutter->budget -= node->callee_count + node->caller_count;
        for (uint32_t i = node->first_callee; i < node->first_callee + node->callee_count; i++) {
            uint32_t callee = graph_arc(cutter->graph, i)->callee;
            if (cutter->marks[callee].below != cutter->trial && binds_cycle(cutter, i)) {
                cutter->marks[callee].below = cutter->trial;
                cutter->stack[count++] = callee;
            }
        }
    }
}

/* The members of the cycle that `arc` would close: what lies between its callee and its caller. */
static uint32_t size_with(Cutter *cutter, const GraphArc *arc)
{
    cutter->trial++;
    mark_below(cutter, arc->callee);
    uint32_t count = 0;
    cutter->stack[count++] = arc->caller;
    cutter->marks[arc->caller].above = cutter->trial;
    for (uint32_t done = 0; done < count; done++) {
        const GraphNode *node = &cutter->graph->nodes[cutter->stack[done]];
        for (uint32_t i = 0; i < node->caller_count; i++) {
            uint32_t index = cutter->graph->callers[node->first_caller + i];
            uint32_t caller = graph_arc(cutter->graph, index)->caller;
            Mark *mark = &cutter->marks[caller];
            if (mark->below == cutter->trial && mark->above != cutter->trial &&
                binds_cycle(cutter, index)) {
                mark->above = cutter->trial;
                cutter->stack[count++] = caller;
            }
        }
    }
    return count;
}

static void restore_small_cycles(Cutter *cutter)
{
    sort_by_key(cutter->closing);
    for (guint i = 0; i < cutter->closing->len && cutter->budget > 0; i++) {
        uint32_t index = g_array_index(cutter->closing, SortEntry, i).index;
        const GraphArc *arc = graph_arc(cutter->graph, index);
        uint32_t on_path = cutter->marks[arc->caller].depth - cutter->marks[arc->callee].depth + 1;
        cutter->cut[index] = on_path >= cutter->size || size_with(cutter, arc) >= cutter->size;
    }
}

bool *cycle_cut(const Graph *graph, uint32_t size)
{
    Mark *marks = g_new0(Mark, graph->flat->rows->len);
    uint32_t *stack = g_new0(uint32_t, graph->flat->rows->len);
    uint32_t *by_weight = order_by_weight(graph);
    g_autoptr(GArray) closing = g_array_new(FALSE, FALSE, sizeof(SortEntry));
    Cutter cutter = {.graph = graph,
                     .size = size,
                     .cut = g_new0(bool, graph->arcs->len + 1),
                     .marks = marks,
                     .stack = stack,
                     .by_weight = by_weight,
                     .closing = closing,
                     .budget = BUDGET};
    for (guint i = 0; i < graph->cycles->len; i++) {
        if (graph_cycle(graph, i)->member_count >= size) {
            cut_closing_arcs(&cutter, entrance_of(graph, graph_cycle(graph, i)));
        }
    }
    restore_small_cycles(&cutter);
    g_free(marks);
    g_free(stack);
    g_free(by_weight);
    return cutter.cut;
}
