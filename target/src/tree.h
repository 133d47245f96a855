/* Counts stacks in a tree of fixed size. It needs nothing of the core, so the tests also run it on
 * the host. */
#ifndef FWPROF_SRC_TREE_H
#define FWPROF_SRC_TREE_H

#include "fwprof_tree.h"

#include <stdbool.h>

void fwprof_tree_clear(struct fwprof_tree *tree, uint32_t size, uint32_t seed);

/* Halves a few counts, if that is under way. Returns whether the tree takes the sample that has
 * this number. */
bool fwprof_tree_admits(struct fwprof_tree *tree, uint32_t sample);

/* Counts a stack: the ids from `innermost` up to `outermost`, FWPROF_WALK_DEPTH + 1 at most. */
void fwprof_tree_add(struct fwprof_tree *tree, const uint16_t *innermost,
                     const uint16_t *outermost);

#endif
