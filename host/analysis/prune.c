#include "analysis/prune.h"

#include "analysis/graph.h"
#include "analysis/symspec.h"

#include <string.h>

void prune_fold_row(FlatRow *row, FlatRow *into)
{
    into->self += row->self;
    into->calls = profile_add(into->calls, row->calls);
    into->counted |= row->counted;
    into->incomplete |= row->incomplete;
    row->self = 0;
    row->calls = 0;
    row->counted = false;
}

uint32_t *prune_fold(Flat *flat, GArray *arcs, bool statics, bool dotted)
{
    uint32_t *owners = g_new0(uint32_t, flat->rows->len);
    uint32_t previous = PROGRAM_NONE;
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        owners[id] = id;
        if (flat_row(flat, id)->kind != FLAT_FUNCTION || !(statics || dotted)) {
            continue;
        }
        const ProgramFunction *function = program_function(flat->program, id);
        bool folds = (statics && function->local) || (dotted && strchr(function->symbol, '.'));
        if (!folds) {
            previous = id;
        } else if (previous != PROGRAM_NONE) {
            owners[id] = previous;
            prune_fold_row(flat_row(flat, id), flat_row(flat, previous));
        }
    }
    for (guint i = 0; (statics || dotted) && i < arcs->len; i++) {
        GraphArc *arc = &g_array_index(arcs, GraphArc, i);
        arc->caller = owners[arc->caller];
        arc->callee = owners[arc->callee];
    }
    return owners;
}

void prune_arcs(GArray *arcs, const bool *callers, const bool *callees)
{
    guint kept = 0;
    for (guint i = 0; i < arcs->len; i++) {
        GraphArc arc = g_array_index(arcs, GraphArc, i);
        if (!callers[arc.caller] || !callees[arc.callee]) {
            g_array_index(arcs, GraphArc, kept++) = arc;
        }
    }
    g_array_set_size(arcs, kept);
}

/* Extends `marks` to all that the marked rows lead to without passing a barrier. */
static void spread(const Graph *graph, bool *marks, const bool *barriers)
{
    uint32_t *waiting = g_new(uint32_t, graph->flat->rows->len);
    size_t count = 0;
    for (uint32_t id = 0; id < graph->flat->rows->len; id++) {
        if (marks[id]) {
            waiting[count++] = id;
        }
    }
    while (count > 0) {
        const GraphNode *node = &graph->nodes[waiting[--count]];
        for (uint32_t i = 0; i < node->callee_count; i++) {
            uint32_t callee = graph_arc(graph, node->first_callee + i)->callee;
            if (!marks[callee] && !symspec_has(barriers, callee)) {
                marks[callee] = true;
                waiting[count++] = callee;
            }
        }
    }
    g_free(waiting);
}

bool *prune_reach(const Graph *graph, const bool *included, const bool *excluded)
{
    guint rows = graph->flat->rows->len;
    bool *marks = g_new0(bool, rows);
    if (included != NULL) {
        memcpy(marks, included, rows * sizeof *marks);
    } else {
        if (excluded != NULL) {
            memcpy(marks, excluded, rows * sizeof *marks);
            spread(graph, marks, NULL);
        }
        for (uint32_t id = 0; id < rows; id++) {
            marks[id] = !marks[id];
        }
    }
    if (included != NULL || excluded != NULL) {
        spread(graph, marks, excluded);
    }
    return marks;
}

/* What a function, or a whole cycle, inherits from its callers, whose fractions are final. */
static double inherited_fraction(const Graph *graph, const uint32_t *members, uint32_t count,
                                 const double *fractions, const bool *included)
{
    double calls = 0;
    double kept = 0;
    for (uint32_t member = 0; member < count; member++) {
        if (symspec_has(included, members[member])) {
            return 1;
        }
        const GraphNode *node = &graph->nodes[members[member]];
        for (uint32_t i = 0; i < node->caller_count; i++) {
            const GraphArc *arc = graph_arc(graph, graph->callers[node->first_caller + i]);
            if (!graph_is_recursive(graph, arc)) {
                calls += (double)arc->calls;
                kept += (double)arc->calls * fractions[arc->caller];
            }
        }
    }
    return calls > 0 ? kept / calls : included == NULL;
}

static double *find_fractions(const Graph *graph, const bool *included, const bool *excluded)
{
    double *fractions = g_new0(double, graph->flat->rows->len);
    for (uint32_t end = graph->flat->rows->len; end > 0;) {
        uint32_t cycle = graph->nodes[graph->members[end - 1]].cycle;
        uint32_t count = cycle != PROGRAM_NONE ? graph_cycle(graph, cycle)->member_count : 1;
        end -= count;
        const uint32_t *members = &graph->members[end];
        double fraction = inherited_fraction(graph, members, count, fractions, included);
        for (uint32_t i = 0; i < count; i++) {
            bool out = symspec_has(excluded, members[i]) && !symspec_has(included, members[i]);
            fractions[members[i]] = out ? 0 : fraction;
        }
    }
    return fractions;
}

void prune_time(Graph *graph, const bool *included, const bool *excluded)
{
    if (included != NULL || excluded != NULL) {
        double *fractions = find_fractions(graph, included, excluded);
        graph_weigh(graph, fractions);
        g_free(fractions);
    }
}
