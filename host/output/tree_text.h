/* A tree of stacks, for reading. */
#ifndef OUTPUT_TREE_TEXT_H
#define OUTPUT_TREE_TEXT_H

#include "model/tree.h"
#include "output/text.h"

/* `selection` is of the tree's nodes. */
void tree_text(GString *out, const TextStyle *style, const Tree *tree, const Selection *selection);

#endif
