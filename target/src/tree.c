/* The tree of stacks. Every random choice here leaves each stack's expected count as it was, so a
 * full tree adds noise and no bias. docs/stacks.md explains them. */
#include "tree.h"

#define OUT_OF_LINE __attribute__((no_instrument_function, noinline))

#define NODE_SIZE ((uint32_t)sizeof(struct fwprof_node))
#define FIRST_NODE ((uint32_t)sizeof(struct fwprof_tree))
#define LEAF 1U
#define GREATEST_WEIGHT 0x4000U

/* Thinning starts when the room is below the tree's size over 2^this. */
#define RESERVE_SHIFT 5
/* How many nodes a sample visits to thin or halve them, and one more for so many bytes that it
 * adds. */
#define STEPS 16U
#define BYTES_FOR_A_STEP 2U

/* Keeps writes in order, since a probe may read the tree between any two. */
#define IN_ORDER() __asm__ volatile("" ::: "memory")

FWPROF_INLINE struct fwprof_node *fwprof_node_at(struct fwprof_tree *tree, uint32_t offset)
{
    return (struct fwprof_node *)((char *)tree + offset);
}

FWPROF_INLINE uint16_t *fwprof_link_at(struct fwprof_tree *tree, uint32_t offset)
{
    return (uint16_t *)((char *)tree + offset);
}

/* A random number below `limit`, which is at most 2^15. */
OUT_OF_LINE static uint32_t fwprof_draw(struct fwprof_tree *tree, uint32_t limit)
{
    tree->random = tree->random * FWPROF_MULTIPLIER + 1;
    return (tree->random >> 15) * limit >> 17;
}

OUT_OF_LINE void fwprof_tree_clear(struct fwprof_tree *tree, uint32_t size, uint32_t seed)
{
    /* Volatile, or the compiler would call memset(). */
    for (size_t at = offsetof(struct fwprof_tree, ticks); at < offsetof(struct fwprof_tree, path);
         at++) {
        ((volatile char *)tree)[at] = 0;
    }
    tree->random = seed;
    tree->weight = 1;
    tree->used = FIRST_NODE;
    tree->room = size - FIRST_NODE;
}

OUT_OF_LINE bool fwprof_tree_admits(struct fwprof_tree *tree, uint32_t sample)
{
    if (tree->unhalved <= FIRST_NODE) {
        return (sample & tree->skipped) == 0;
    }
    for (uint32_t steps = STEPS; steps != 0 && tree->unhalved > FIRST_NODE; steps--) {
        struct fwprof_node *node = fwprof_node_at(tree, tree->unhalved -= NODE_SIZE);
        uint32_t value = node->value;
        if (value & LEAF) {
            node->value = (uint16_t)((value / 2 + fwprof_draw(tree, 2)) | LEAF);
        }
    }
    tree->generation++;
    return false;
}

FWPROF_INLINE void fwprof_start_halving(struct fwprof_tree *tree)
{
    tree->unhalved = tree->used;
    tree->skipped = tree->skipped * 2 + 1;
    tree->weight = (tree->weight + 1) / 2;
    tree->carry /= 2;
    tree->lost /= 2;
}

/* A leaf below the weight gets that or nothing. Since the difference is carried to the next one,
 * each subtree keeps its sum to within one weight. */
FWPROF_INLINE uint32_t fwprof_thinned_value(struct fwprof_tree *tree, uint32_t value)
{
    if (value / 2 >= tree->weight) {
        return value;
    }
    tree->carry += value / 2;
    if (tree->carry < tree->weight) {
        return 0;
    }
    tree->carry -= tree->weight;
    return tree->weight * 2 + LEAF;
}

/* One step of a depth-first tour, which frees emptied leaves and the branches left bare. */
OUT_OF_LINE static void fwprof_thin_next(struct fwprof_tree *tree)
{
    uint16_t *place = &tree->path[tree->depth];
    bool returning = *fwprof_link_at(tree, *place) == 0;
    if (returning) {
        place--;
        if (--tree->depth == 0) {
            return;
        }
    }
    uint16_t *link = fwprof_link_at(tree, *place);
    uint32_t offset = *link;
    struct fwprof_node *node = fwprof_node_at(tree, offset);
    uint32_t value = node->value;
    if (value & LEAF) {
        value = fwprof_thinned_value(tree, value);
        node->value = (uint16_t)value;
    } else if (!returning) {
        place[1] = (uint16_t)(offset + offsetof(struct fwprof_node, value));
        tree->depth++;
        return;
    }
    if (value != 0) {
        *place = (uint16_t)(offset + offsetof(struct fwprof_node, next));
        return;
    }
    *link = node->next;
    IN_ORDER();
    node->id = FWPROF_FREE_NODE;
    node->next = (uint16_t)tree->free;
    tree->free = offset;
    tree->room += NODE_SIZE;
}

FWPROF_INLINE void fwprof_thin(struct fwprof_tree *tree, uint32_t steps)
{
    if (tree->depth == 0) {
        if (tree->room >= tree->used >> RESERVE_SHIFT) {
            return;
        }
        tree->weight += tree->weight / 8 + 1;
        tree->carry = fwprof_draw(tree, tree->weight);
        tree->path[1] = offsetof(struct fwprof_tree, top.value);
        tree->depth = 1;
    }
    do {
        fwprof_thin_next(tree);
    } while (--steps != 0 && tree->depth != 0);
    tree->generation++;
}

/* Makes a chain of nodes for the ids, and returns the link to its outermost. */
FWPROF_INLINE uint32_t fwprof_grow(struct fwprof_tree *tree, const uint16_t *id,
                                   const uint16_t *outermost)
{
    uint32_t value = tree->weight * 2 + LEAF;
    do {
        uint32_t offset = tree->free;
        if (offset != 0) {
            tree->free = fwprof_node_at(tree, offset)->next;
        } else {
            offset = tree->used;
            tree->used += NODE_SIZE;
        }
        struct fwprof_node *node = fwprof_node_at(tree, offset);
        node->value = (uint16_t)value;
        node->next = 0;
        IN_ORDER();
        node->id = *id;
        value = offset;
    } while (id++ != outermost);
    IN_ORDER();
    return value;
}

/* Gives the rest of a stack its chance to get in at `link`, and returns the bytes that it took. */
OUT_OF_LINE static uint32_t fwprof_try_to_grow(struct fwprof_tree *tree, const uint16_t *innermost,
                                               const uint16_t *outermost, uint16_t *link)
{
    if (fwprof_draw(tree, tree->weight) != 0) {
        return 0;
    }
    uint32_t size = (uint32_t)(outermost + 1 - innermost) * NODE_SIZE;
    if (tree->room >= size) {
        tree->room -= size;
        *link = (uint16_t)fwprof_grow(tree, innermost, outermost);
    } else {
        tree->lost += tree->weight;
    }
    return size;
}

/* Follows a stack as far as the tree has it. Returns its leaf, with `link` NULL. Or else moves `id`
 * to the first that is missing and `link` to that one's place, and returns the node with that link.
 */
FWPROF_INLINE struct fwprof_node *fwprof_follow(struct fwprof_tree *tree, const uint16_t *innermost,
                                                const uint16_t **id, uint16_t **link)
{
    struct fwprof_node *node = &tree->top;
    struct fwprof_node *parent = node;
    uint32_t wanted = **id;
    for (uint32_t offset = node->value; offset != 0;) {
        node = fwprof_node_at(tree, offset);
        if (node->id == wanted) {
            offset = node->value;
            if (*id == innermost) {
                if (offset & LEAF) {
                    *link = NULL;
                    return node;
                }
            } else if (!(offset & LEAF)) {
                parent = node;
                wanted = *--*id;
                continue;
            }
        }
        offset = node->next;
    }
    *link = node == parent ? &node->value : &node->next;
    return node;
}

FWPROF_INLINE struct fwprof_node *fwprof_first_leaf(struct fwprof_tree *tree,
                                                    struct fwprof_node *node)
{
    while (node->value != 0 && !(node->value & LEAF)) {
        node = fwprof_node_at(tree, node->value);
    }
    return node;
}

OUT_OF_LINE void fwprof_tree_add(struct fwprof_tree *tree, const uint16_t *innermost,
                                 const uint16_t *outermost)
{
    uint16_t *link;
    struct fwprof_node *leaf =
        fwprof_first_leaf(tree, fwprof_follow(tree, innermost, &outermost, &link));
    uint32_t value = leaf->value;
    uint32_t grown = link != NULL ? fwprof_try_to_grow(tree, innermost, outermost, link) : 0;
    /* A stack that is not in the tree counts for a leaf beside it, which pays when one gets in. So
     * their common callers' sums stay exact. */
    if (link == NULL || value / 2 >= tree->weight) {
        value += grown != 0 ? 2 - tree->weight * 2 : 2;
        leaf->value = (uint16_t)value;
    }
    fwprof_thin(tree, STEPS + grown / BYTES_FOR_A_STEP);
    if ((value + 1) >> 16 != 0 || tree->weight >= GREATEST_WEIGHT) {
        fwprof_start_halving(tree);
    }
}
