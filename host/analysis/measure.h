/* Gives a call graph the times that stacks measured, in place of estimates from calls. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include "model/tree.h"

/* Appends an arc with no count for each caller and callee on a stack. */
void measure_add_arcs(const Tree *top_down, GArray *arcs);

/* How gprof's options edit a graph. Each is by row, and may be NULL. */
typedef struct {
    const uint32_t *owners; /* from prune_fold() */
    const bool *included;   /* as for prune_time(); the innermost that is on a stack decides */
    const bool *excluded;
} MeasureEdits;

/* Own time stays that of the flat profile, and the time in callees is the stacks'. A sample counts
 * once for a function or an arc, however often that recurs. It does not pass an arc that is missing
 * or static. Marks take time out of the rows of `graph->flat`. */
void measure_graph(Graph *graph, const Tree *top_down, MeasureEdits edits);

#endif
