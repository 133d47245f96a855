/* A profile's stacks as trees of functions. */
#ifndef ANALYSIS_TREES_H
#define ANALYSIS_TREES_H

#include "model/tree.h"

/* Callers before callees. `flat` is from flat_by_function(), of a profile that has stacks, and must
 * outlive the result; with PROGRAM_CALLS, frames that tail calls hid are restored. The roots'
 * totals add up to the samples: blocked time, cut stacks and the profiler's code are roots too. */
Tree *trees_top_down(const Flat *flat);

/* Each stack from its outermost frame that is marked; stacks with none are left out. */
Tree *trees_below(const Tree *top_down, const bool *marked_rows);

/* Each stack backwards, from its innermost frame that is marked; or all of them if that is NULL. */
Tree *trees_bottom_up(const Tree *top_down, const bool *marked_rows);

/* Chooses nodes as select_rows() does rows: the `top` heaviest, or all for 0, among those that have
 * `least` samples and are not `ignored` or under one that is. The ids are in the tree's order. */
Selection *trees_select(const Tree *tree, const bool *ignored_rows, double least, guint top);

#endif
