/* The call graph: recursion collapsed into cycles, and each callee's time shared among its callers
 * by their calls. Linear in its size, at any depth. */
#ifndef ANALYSIS_GRAPH_H
#define ANALYSIS_GRAPH_H

#include "model/report.h"

/* `flat` is from flat_by_function() and must outlive the result. `arcs` is from calls_resolve(),
 * perhaps edited; the graph keeps a reference, and sorts and merges it in place. */
Graph *graph_new(const Flat *flat, GArray *arcs);

/* The same with no cycles, `members` or time in callees: for measure_graph() to fill. */
Graph *graph_new_without_times(const Flat *flat, GArray *arcs);

/* Gives each cycle the sum of its members' times. */
void graph_sum_cycles(Graph *graph);

/* Keeps a fraction of each row's time, in the graph and in its `flat`. A row whose fraction is 0
 * passes nothing up to its callers. */
void graph_weigh(Graph *graph, const double *fractions);

#endif
