#include "output/tree_text.h"

#include "output/summary.h"

#define INDENT 2
#define ROOM_FOR_NAMES 24 /* on a terminal, where deep nodes are indented no further */
#define FIGURES_WIDTH (2 * SUMMARY_SHARE_WIDTH + SUMMARY_ERROR_WIDTH + SUMMARY_TIME_WIDTH)

static void append_titles(GString *out, const TextStyle *style, const Tree *tree)
{
    text_colour(out, style, TEXT_STRONG);
    text_right(out, tree->bottom_up ? "share" : "total", SUMMARY_SHARE_WIDTH);
    text_right(out, "+/-", SUMMARY_ERROR_WIDTH);
    text_right(out, tree->bottom_up ? "" : "self", tree->bottom_up ? 0 : SUMMARY_SHARE_WIDTH);
    text_right(out, summary_time_title(tree->flat), SUMMARY_TIME_WIDTH);
    text_fitted(out, style,
                tree->bottom_up ? "  function, with its callers below"
                                : "  function, with its callees below",
                0);
    text_colour(out, style, TEXT_PLAIN);
    g_string_append_c(out, '\n');
}

static void append_indent(GString *out, const TextStyle *style, uint32_t depth)
{
    uint32_t deepest = UINT32_MAX;
    if (style->columns > 0) {
        deepest = (style->columns - MIN(style->columns, FIGURES_WIDTH + ROOM_FOR_NAMES)) / INDENT;
    }
    text_spaces(out, INDENT + (size_t)INDENT * MIN(depth, deepest));
    if (depth > deepest) {
        g_string_append_printf(out, "[%u] ", depth);
    }
}

static const char *note_on(const Tree *tree, const TreeNode *node)
{
    if (node->depth == 0 && flat_row(tree->flat, node->row)->kind == FLAT_PROFILER) {
        return " (profiler)";
    }
    return node->handler ? " (handler)" : node->restored ? " (restored)" : "";
}

static void append_node(GString *out, const TextStyle *style, const Tree *tree,
                        const TreeNode *node)
{
    const Flat *flat = tree->flat;
    summary_share(out, node->total, (double)flat->samples);
    summary_error_column(out, style, flat, tree_error(tree, node));
    if (!tree->bottom_up && node->self > 0) {
        summary_share(out, node->self, (double)flat->samples);
    } else if (!tree->bottom_up) {
        text_spaces(out, SUMMARY_SHARE_WIDTH);
    }
    summary_time(out, flat, node->total);
    append_indent(out, style, node->depth);
    summary_name(out, style, flat, flat_row(flat, node->row), note_on(tree, node));
    g_string_append_c(out, '\n');
}

void tree_text(GString *out, const TextStyle *style, const Tree *tree, const Selection *selection)
{
    summary_heading(out, style, tree->flat);
    summary_stacks(out, style, tree->flat);
    append_titles(out, style, tree);
    for (guint i = 0; i < selection->ids->len; i++) {
        append_node(out, style, tree, tree_node(tree, selection_id(selection, i)));
    }
    if (selection->hidden_rows > 0) {
        text_spaces(out, FIGURES_WIDTH - (tree->bottom_up ? SUMMARY_SHARE_WIDTH : 0) + INDENT);
        summary_hidden(out, style, selection);
    }
}
