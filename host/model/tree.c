#include "model/tree.h"

#include "model/sort.h"

Tree *tree_new(const Flat *flat)
{
    Tree *tree = g_new0(Tree, 1);
    tree->flat = flat;
    tree->nodes = g_array_new(FALSE, FALSE, sizeof(TreeNode));
    return tree;
}

void tree_free(Tree *tree)
{
    g_array_unref(tree->nodes);
    tally_clear(&tree->tally);
    g_free(tree);
}

static TallyKey node_key(const void *item)
{
    const TreeNode *node = item;
    return (TallyKey){{node->parent, node->row, node->handler}};
}

uint32_t tree_add(Tree *tree, TreeNode node)
{
    guint index = tally_find(&tree->tally, tree->nodes, node_key, node_key(&node));
    if (index == tree->nodes->len) {
        node.total = 0;
        g_array_append_val(tree->nodes, node);
    } else {
        tree_node(tree, index)->self += node.self;
        tree_node(tree, index)->variance += node.variance;
        tree_node(tree, index)->restored &= node.restored;
    }
    return index;
}

/* Also returns how many nodes each subtree keeps. */
static uint32_t *sum_totals(Tree *tree)
{
    uint32_t *sizes = g_new0(uint32_t, tree->nodes->len + 1);
    for (guint i = tree->nodes->len; i-- > 0;) {
        TreeNode *node = tree_node(tree, i);
        node->total += node->self;
        sizes[i] += node->total > 0;
        if (node->parent != PROGRAM_NONE) {
            tree_node(tree, node->parent)->total += node->total;
            sizes[node->parent] += sizes[i];
        }
    }
    return sizes;
}

/* The sort is stable, so a parent stays ahead of its children. */
static GArray *order_by_total(const Tree *tree)
{
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(SortEntry), tree->nodes->len);
    for (guint i = 0; i < tree->nodes->len; i++) {
        SortEntry entry = {sort_key_descending(tree_node(tree, i)->total), i};
        if (tree_node(tree, i)->total > 0) {
            g_array_append_val(order, entry);
        }
    }
    sort_by_key(order);
    return order;
}

void tree_finish(Tree *tree)
{
    uint32_t *sizes = sum_totals(tree);
    g_autoptr(GArray) order = order_by_total(tree);
    uint32_t *places = g_new0(uint32_t, tree->nodes->len + 1);
    g_autoptr(GArray) unordered = tree->nodes;
    tree->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(TreeNode)), order->len);
    tally_clear(&tree->tally);

    /* Each node's `end` grows as its children are placed. */
    TreeNode top = {.depth = UINT32_MAX};
    for (guint i = 0; i < order->len; i++) {
        uint32_t old = g_array_index(order, SortEntry, i).index;
        TreeNode node = g_array_index(unordered, TreeNode, old);
        node.parent = node.parent != PROGRAM_NONE ? places[node.parent] : PROGRAM_NONE;
        TreeNode *parent = node.parent != PROGRAM_NONE ? tree_node(tree, node.parent) : &top;
        places[old] = parent->end;
        parent->end += sizes[old];
        node.end = places[old] + 1;
        node.depth = parent->depth + 1;
        *tree_node(tree, places[old]) = node;
    }
    g_free(sizes);
    g_free(places);
}

double tree_error(const Tree *tree, const TreeNode *node)
{
    return flat_error_of_stacks(tree->flat, node->total, node->variance);
}
