/* Copies libfwprof's tree of stacks from a target, only by reading. */
#ifndef DEVICE_STACK_TREE_H
#define DEVICE_STACK_TREE_H

#include "link/link.h"

#include <fwprof_tree.h>

/* The tree's words, from a time in which it only grew. The core may run meanwhile. */
uint32_t *stack_tree_read(Link *link, const struct fwprof_tree_place *place, GError **error);

#endif
