/* Breaks large cycles, so that time can be propagated through their members. The smallest set of
 * arcs to cut is too costly to find. This cuts no arc that a member needs to be reached, prefers
 * rare calls, and takes a time that is linear in the graph's size plus a fixed budget. */
#ifndef ANALYSIS_CYCLE_CUT_H
#define ANALYSIS_CYCLE_CUT_H

#include "model/report.h"

/* Marks, by arc, those to cut so that no cycle has `size` or more members. */
bool *cycle_cut(const Graph *graph, uint32_t size);

#endif
