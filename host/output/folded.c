#include "output/folded.h"

#include "output/summary.h"

static void append_frame(GString *stack, const char *label)
{
    g_autoptr(GString) name = g_string_new(NULL);
    text_escaped(name, label);
    g_string_replace(name, ";", "\\x3b", 0);
    g_string_append(stack, name->str);
}

void folded_write(GString *out, const Tree *top_down)
{
    g_autoptr(GString) stack = g_string_new(NULL);
    size_t *lengths = g_new0(size_t, top_down->nodes->len + 1); /* by depth */
    double exact = 0;
    uint64_t written = 0;
    for (guint i = 0; i < top_down->nodes->len; i++) {
        const TreeNode *node = tree_node(top_down, i);
        g_string_truncate(stack, lengths[node->depth]);
        g_string_append(stack, node->depth > 0 ? ";" : "");
        append_frame(stack, flat_row(top_down->flat, node->row)->label);
        lengths[node->depth + 1] = stack->len;
        /* Each rounding error is passed on to the next stack. */
        exact += node->self;
        if (summary_whole(exact) > written) {
            g_string_append_printf(out, "%s ", stack->str);
            text_integer(out, summary_whole(exact) - written, 0);
            g_string_append_c(out, '\n');
            written = summary_whole(exact);
        }
    }
    g_free(lengths);
}
