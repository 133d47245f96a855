#include "analysis/flat.h"
#include "analysis/trees.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/report.h"
#include "output/json.h"
#include "output/tree_text.h"

#define FITTING_NODES 40

typedef struct {
    gboolean bottom_up;
    double least_percent;
} TreeOptions;

static Tree *make_view(const Tree *top_down, const ReportOptions *options, bool bottom_up)
{
    g_autofree bool *focused = select_marks(top_down->flat, options->focus, true);
    if (bottom_up) {
        return trees_bottom_up(top_down, options->focus != NULL ? focused : NULL);
    }
    return trees_below(top_down, focused);
}

static Selection *select_nodes(const Tree *tree, const ReportOptions *options, double least_percent)
{
    g_autofree bool *ignored = select_marks(tree->flat, options->ignore, false);
    bool fitted = report_is_fitted(options);
    Selection *nodes =
        trees_select(tree, ignored, least_percent / 100 * (double)tree->flat->samples,
                     fitted ? FITTING_NODES : (guint)MAX(options->top, 0));
    nodes->cut_to_fit = fitted && nodes->ids->len == FITTING_NODES;
    if (options->focus != NULL && tree->nodes->len == 0) {
        report_note_no_match();
    }
    return nodes;
}

static bool print_tree(const Inputs *inputs, const ReportOptions *options, const TreeOptions *view,
                       GError **error)
{
    g_autoptr(Flat) flat = flat_by_function(inputs->program, inputs->profile);
    g_autoptr(Tree) top_down = trees_top_down(flat);
    g_autoptr(Tree) tree = make_view(top_down, options, view->bottom_up);
    g_autoptr(Selection) nodes = select_nodes(tree, options, view->least_percent);
    g_autoptr(GString) out = g_string_new(NULL);
    if (options->json) {
        g_autoptr(Graph) graph = report_graph(flat, false);
        SelectFilter all = {.by_total = true, .scope = options->all ? SELECT_ALL : SELECT_COUNTED};
        g_autoptr(Selection) rows = select_rows(flat, graph, &all);
        json_tree_report(out, graph, rows, tree, nodes);
    } else {
        TextStyle style = print_style();
        tree_text(out, &style, tree, nodes);
    }
    return print_report(out, error);
}

bool command_tree(int argc, char **argv, GError **error)
{
    g_auto(ReportOptions) options = {0};
    TreeOptions view = {0};
    const GOptionEntry entries[] = {
        {"bottom-up", 0, 0, G_OPTION_ARG_NONE, &view.bottom_up,
         "Start from where the time was spent, and show the callers", NULL},
        {"min", 0, 0, G_OPTION_ARG_DOUBLE, &view.least_percent,
         "Leave out what has less than this share", "PERCENT"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        options_new("[FILE...]", "Shows the sampled call stacks as a tree. " INPUTS_HELP,
                    "fwprof tree --bottom-up --focus memcpy profile.fwprof");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!report_parse(context, &options, &argc, &argv, error)) {
        return false;
    }
    if (!(view.least_percent >= 0 && view.least_percent <= 100)) {
        return options_fail(error, "--min takes a percentage, from 0 to 100");
    }
    g_autoptr(Inputs) inputs =
        inputs_load(options.elf, argv + 1, report_flat_details(&options) | PROGRAM_CALLS, error);
    return inputs != NULL && report_require_stacks(inputs->profile, error) &&
           print_tree(inputs, &options, &view, error);
}
