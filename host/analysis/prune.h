/* gprof's ways of cutting a profile down. Marks are by row, and may be NULL for none. */
#ifndef ANALYSIS_PRUNE_H
#define ANALYSIS_PRUNE_H

#include "model/report.h"

/* Moves the time and calls of one row to another. */
void prune_fold_row(FlatRow *row, FlatRow *into);

/* Gives the time and arcs of static functions, or of those with a dot in their symbol, to the
 * function before them. Returns the row that now stands for each row. */
uint32_t *prune_fold(Flat *flat, GArray *arcs, bool statics, bool dotted);

/* Removes the arcs from a marked caller to a marked callee. */
void prune_arcs(GArray *arcs, const bool *callers, const bool *callees);

/* Marks the `included` rows and all that they lead to, or every row if that is NULL; but neither
 * the `excluded` ones nor what only they lead to. */
bool *prune_reach(const Graph *graph, const bool *included, const bool *excluded);

/* Keeps, of each function's time, the part that was spent on behalf of the `included` rows and not
 * of the `excluded` ones, and propagates that. Changes the rows of `graph->flat`. */
void prune_time(Graph *graph, const bool *included, const bool *excluded);

#endif
