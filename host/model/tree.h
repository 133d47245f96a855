/* Stacks of a flat profile's rows, merged into a tree. Time is in samples. */
#ifndef MODEL_TREE_H
#define MODEL_TREE_H

#include "model/report.h"

typedef struct {
    double self;     /* of the stacks that end here */
    double total;    /* and of those that go on */
    double variance; /* what the target's tree, if it was full, adds to that of `total` */
    uint32_t row;
    uint32_t parent; /* PROGRAM_NONE for a root */
    uint32_t end;    /* the nodes after this one, up to there, are under it */
    uint32_t depth;  /* 0 for a root */
    bool handler;    /* a root that an exception entered */
    bool restored;   /* the frame was gone from every such stack, after a tail call */
} TreeNode;

typedef struct Tree {
    const Flat *flat;
    GArray *nodes;  /* TreeNode; depth first, and siblings by their totals, once it is finished */
    bool bottom_up; /* stacks run from the innermost frame, so that children are callers */
    Tally tally;
} Tree;

Tree *tree_new(const Flat *flat);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

static inline TreeNode *tree_node(const Tree *tree, uint32_t index)
{
    return &g_array_index(tree->nodes, TreeNode, index);
}

/* Adds `self` and `variance` to the node that has the same parent, row and `handler`, which is made
 * if need be. Returns its index. */
uint32_t tree_add(Tree *tree, TreeNode node);

/* Works out the totals, drops the nodes that have none, and orders the rest. */
void tree_finish(Tree *tree);

/* Half the width of the 95% interval around a node's total. */
double tree_error(const Tree *tree, const TreeNode *node);

#endif
