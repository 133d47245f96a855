#include "analysis/trees.h"

#include "analysis/tails.h"
#include "model/sort.h"

#include <math.h>

#define ROUNDING 1e-9

typedef struct {
    Tree *tree;
    Tails *tails;
    const Stacks *stacks;
    uint32_t *nodes; /* by frame; PROGRAM_NONE for one under which functions are roots */
    double scale;
    double frameless; /* samples in code that the walk did not know */
} Builder;

static uint32_t add_root(Tree *tree, uint32_t row, double self)
{
    return tree_add(tree, (TreeNode){.row = row, .parent = PROGRAM_NONE, .self = self});
}

static uint32_t add_function(const Builder *builder, TreeNode node)
{
    const Flat *flat = builder->tree->flat;
    uint32_t caller =
        node.parent != PROGRAM_NONE ? tree_node(builder->tree, node.parent)->row : PROGRAM_NONE;
    if (flat_row(flat, node.row)->kind == FLAT_PROFILER) {
        bool inside = caller != PROGRAM_NONE && flat_row(flat, caller)->kind == FLAT_PROFILER;
        node.parent = inside ? node.parent : PROGRAM_NONE;
        node.handler = false;
    } else if (caller != flat->cut) {
        uint32_t chain[TAILS_LONGEST];
        for (unsigned i = tails_between(builder->tails, caller, node.row, chain); i-- > 0;) {
            TreeNode hidden = node;
            hidden.row = chain[i];
            hidden.self = 0;
            hidden.restored = true;
            node.parent = tree_add(builder->tree, hidden);
            node.handler = false;
        }
    }
    return tree_add(builder->tree, node);
}

static uint32_t add_frame(Builder *builder, const StacksFrame *frame)
{
    const Flat *flat = builder->tree->flat;
    double count = frame->count * builder->scale;
    uint32_t function = program_function_at(flat->program, frame->address);
    if (frame->parent == PROGRAM_NONE && frame->end == STACKS_NO_ROOM) {
        return add_root(builder->tree, flat->cut, count);
    }
    if (frame->parent == PROGRAM_NONE || function == PROGRAM_NONE) {
        builder->frameless += count;
        bool whole = frame->parent == PROGRAM_NONE && frame->end == FWPROF_WALK_WHOLE;
        return whole ? PROGRAM_NONE : add_root(builder->tree, flat->cut, 0);
    }
    TreeNode node = {.self = count,
                     .variance = frame->variance * builder->scale * builder->scale,
                     .row = function,
                     .parent = builder->nodes[frame->parent]};
    node.handler =
        node.parent == PROGRAM_NONE && stacks_frame(builder->stacks, frame->parent)->context != 0;
    return add_function(builder, node);
}

static bool is_outside_functions(const FlatRow *row)
{
    return row->kind == FLAT_UNKNOWN || row->kind == FLAT_OTHER_STATE;
}

/* The flat profile says where the samples with no frames were. */
static void add_other_rows(Tree *tree, double frameless)
{
    const Flat *flat = tree->flat;
    double outside = 0;
    for (uint32_t id = flat->program->functions->len; id < flat->rows->len; id++) {
        outside += is_outside_functions(flat_row(flat, id)) ? flat_row(flat, id)->self : 0;
    }
    for (uint32_t id = flat->program->functions->len; id < flat->rows->len; id++) {
        const FlatRow *row = flat_row(flat, id);
        if (row->self > 0) {
            add_root(tree, id,
                     row->self * (is_outside_functions(row) ? MIN(1, frameless / outside) : 1));
        }
    }
    add_root(tree, flat->cut, MAX(0, frameless - outside));
}

Tree *trees_top_down(const Flat *flat)
{
    const Stacks *stacks = &flat->profile->stacks;
    g_autoptr(Tails) tails = tails_new(flat);
    uint32_t *nodes = g_new0(uint32_t, stacks->frames->len);
    Builder builder = {tree_new(flat), tails, stacks, nodes, .scale = 1};

    /* They differ where files without stacks were summed in. */
    double samples = (double)(flat->samples - flat->profile->blocked);
    double counted = stacks_count(stacks);
    if (counted < ROUNDING) {
        builder.frameless = samples;
    } else if (fabs(samples - counted) > ROUNDING * samples) {
        builder.scale = samples / counted;
    }
    for (guint i = 0; i < stacks->frames->len; i++) {
        nodes[i] = add_frame(&builder, stacks_frame(stacks, i));
    }
    add_other_rows(builder.tree, builder.frameless);
    tree_finish(builder.tree);
    g_free(nodes);
    return builder.tree;
}

Tree *trees_below(const Tree *top_down, const bool *marked_rows)
{
    Tree *tree = tree_new(top_down->flat);
    uint32_t *copies = g_new0(uint32_t, top_down->nodes->len);
    for (guint i = 0; i < top_down->nodes->len; i++) {
        TreeNode node = *tree_node(top_down, i);
        node.parent = node.parent != PROGRAM_NONE ? copies[node.parent] : PROGRAM_NONE;
        bool kept = node.parent != PROGRAM_NONE || marked_rows[node.row];
        copies[i] = kept ? tree_add(tree, node) : PROGRAM_NONE;
    }
    tree_finish(tree);
    g_free(copies);
    return tree;
}

static void add_backwards(Tree *tree, const Tree *top_down, uint32_t from, const TreeNode *leaf)
{
    uint32_t copy = PROGRAM_NONE;
    for (uint32_t at = from; at != PROGRAM_NONE; at = tree_node(top_down, at)->parent) {
        const TreeNode *frame = tree_node(top_down, at);
        copy = tree_add(tree, (TreeNode){.self = frame->parent == PROGRAM_NONE ? leaf->self : 0,
                                         .variance = leaf->variance,
                                         .row = frame->row,
                                         .parent = copy,
                                         .restored = frame->restored});
    }
}

Tree *trees_bottom_up(const Tree *top_down, const bool *marked_rows)
{
    Tree *tree = tree_new(top_down->flat);
    tree->bottom_up = true;
    for (guint i = 0; i < top_down->nodes->len; i++) {
        uint32_t from = tree_node(top_down, i)->self > 0 ? i : PROGRAM_NONE;
        while (marked_rows != NULL && from != PROGRAM_NONE &&
               !marked_rows[tree_node(top_down, from)->row]) {
            from = tree_node(top_down, from)->parent;
        }
        add_backwards(tree, top_down, from, tree_node(top_down, i));
    }
    tree_finish(tree);
    return tree;
}

Selection *trees_select(const Tree *tree, const bool *ignored_rows, double least, guint top)
{
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(SortEntry));
    for (uint32_t i = 0; i < tree->nodes->len;) {
        const TreeNode *node = tree_node(tree, i);
        SortEntry entry = {sort_key_descending(node->total), i};
        bool eligible = node->total >= least && !ignored_rows[node->row];
        g_array_append_vals(ranked, &entry, eligible);
        i = eligible ? i + 1 : node->end;
    }
    sort_by_key(ranked);
    bool *chosen = g_new0(bool, tree->nodes->len + 1);
    for (guint i = 0; i < ranked->len && (top == 0 || i < top); i++) {
        chosen[g_array_index(ranked, SortEntry, i).index] = true;
    }
    Selection *selection = g_new0(Selection, 1);
    selection->ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        g_array_append_vals(selection->ids, &i, chosen[i]);
        selection->hidden_rows += !chosen[i];
        selection->hidden_self += chosen[i] ? 0 : tree_node(tree, i)->self;
    }
    g_free(chosen);
    return selection;
}
