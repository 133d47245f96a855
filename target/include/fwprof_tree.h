/* The tree of sampled stacks, which the runtime keeps and the host reads; docs/stacks.md explains
 * it. The host finds it through `fwprof_stack_tree` in flash. A dump has it before the digest. */
#ifndef FWPROF_TREE_H
#define FWPROF_TREE_H

#include "fwprof_layout.h"
#include "fwprof_unwind.h"

/* A link is a node's offset in bytes from the start of the tree, or 0. A function that has both
 * samples of its own and callees is two nodes: a leaf and a branch. */
struct fwprof_node {
    uint16_t id;    /* written last, and first in memory: a reader that sees it sees the rest */
    uint16_t value; /* a leaf: twice its count, plus one; a branch: the link to its first child */
    uint16_t next;  /* the link to its next sibling, or to the next free node */
};

#define FWPROF_FREE_NODE 0xFFFFU

/* The top node's children have no function's id, but the exception number and how the walk ended.
 */
#define FWPROF_CONTEXT_BITS 9

struct fwprof_tree {
    uint32_t generation; /* changes when nodes go or are halved */
    uint32_t status;     /* an fwprof_unwind_status; the tree grows only if it is good */
    uint32_t random;
    uint32_t weight; /* a new stack gets in once in this many samples, and with this count */
    uint32_t used;   /* the bytes from here on have never been a node */
    uint32_t room;   /* those bytes, and the bytes of free nodes */

    /* What a new profile zeroes, up to `path`. */
    uint32_t ticks[2]; /* spent on stacks; the low word first */
    uint32_t skipped;  /* a count stands for this many samples, plus one: a power of two */
    uint32_t unhalved; /* leaves before this offset are still at half that scale */
    uint32_t lost;     /* the count of stacks that were to get in and found no room */
    uint32_t free;
    uint32_t carry; /* the count that thinning has taken from some leaves and owes to the next */
    uint32_t depth; /* of `path`; 0 unless the tree is being thinned */
    struct fwprof_node top;
    uint16_t path[FWPROF_WALK_DEPTH + 3]; /* the offsets of the links that lead to the next node */
};

struct fwprof_tree_place {
    FWPROF_POINTER(struct fwprof_tree *tree, tree);
    uint32_t size; /* in bytes, with the nodes that follow the struct */
};

#define FWPROF_SMALLEST_TREE 1024
#define FWPROF_LARGEST_TREE 65536

typedef char fwprof_tree_has_no_padding[sizeof(struct fwprof_tree) == 196 ? 1 : -1];

#endif
