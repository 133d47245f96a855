#include "cli/report.h"

#include "analysis/calls.h"
#include "analysis/flat.h"
#include "analysis/graph.h"
#include "analysis/measure.h"
#include "analysis/trees.h"
#include "cli/options.h"
#include "cli/print.h"
#include "model/error.h"
#include "output/flat_text.h"
#include "output/json.h"
#include "output/summary.h"

#define FITTING_ROWS 25

void report_options_clear(ReportOptions *options)
{
    g_free(options->elf);
    g_strfreev(options->focus);
    g_strfreev(options->ignore);
}

bool report_parse(GOptionContext *context, ReportOptions *options, int *argc, char ***argv,
                  GError **error)
{
    const GOptionEntry entries[] = {
        {"elf", 0, 0, G_OPTION_ARG_FILENAME, &options->elf,
         "The program that was profiled; reports on a capture do not need it", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Print one JSON object", NULL},
        {"focus", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->focus,
         "Show only these functions or files; * and ? match; may be repeated", "PATTERN"},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->ignore,
         "Leave out these functions or files; may be repeated", "PATTERN"},
        {"top", 0, 0, G_OPTION_ARG_INT, &options->top,
         "Show the first N; 0 for all, which is the default except on a terminal", "N"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &options->all,
         "Also show functions with no samples and no calls", NULL},
        G_OPTION_ENTRY_NULL,
    };
    options->top = INT_MIN;
    g_option_context_add_main_entries(context, entries, NULL);
    if (!options_parse(context, argc, argv, error)) {
        return false;
    }
    return options->top >= 0 || options->top == INT_MIN ||
           options_fail(error, "--top takes a number of rows, or 0 for all");
}

bool report_is_fitted(const ReportOptions *options)
{
    return options->top < 0 && !options->json && !options->all && print_style().columns > 0;
}

void report_note_no_match(void)
{
    print_note("nothing that ran matches --focus; a pattern is a whole name, so try '*part*'");
}

Selection *report_select(const Flat *flat, const Graph *graph, const ReportOptions *options,
                         SelectFilter filter)
{
    filter.top_is_default = report_is_fitted(options);
    filter.focus = options->focus;
    filter.ignore = options->ignore;
    filter.top = filter.top_is_default ? filter.top : (guint)MAX(options->top, 0);
    if (options->all) {
        filter.scope = SELECT_ALL;
    } else if (options->json && filter.scope == SELECT_USED) {
        filter.scope = SELECT_COUNTED;
    }
    Selection *selection = select_rows(flat, graph, &filter);

    if (options->focus != NULL && selection->ids->len == 0) {
        report_note_no_match();
    }
    return selection;
}

Graph *report_graph(const Flat *flat, bool static_calls)
{
    g_autoptr(GArray) arcs = calls_resolve(flat);
    if (static_calls) {
        calls_add_static(flat->program, arcs);
    }
    if (!profile_has_stacks(flat->profile)) {
        return graph_new(flat, arcs);
    }
    g_autoptr(Tree) tree = trees_top_down(flat);
    measure_add_arcs(tree, arcs);
    Graph *graph = graph_new_without_times(flat, arcs);
    measure_graph(graph, tree, (MeasureEdits){0});
    return graph;
}

bool report_require_stacks(const Profile *profile, GError **error)
{
    const char *problem = summary_stacks_problem(profile);
    return profile_has_stacks(profile) ||
           model_fail(error, "%s",
                      problem != NULL ? problem
                                      : "the profile has no call stacks; add FWPROF_UNWIND_FLASH() "
                                        "to the firmware, and run `fwprof patch` on its ELF file");
}

void report_json(GString *out, const Flat *flat, const Graph *graph, const Selection *selection)
{
    json_report(out, flat, graph, selection, NULL);
    if (summary_stacks_problem(flat->profile) != NULL) {
        print_note("%s", summary_stacks_problem(flat->profile));
    }
}

static bool is_by_plain_function(const ReportOptions *options)
{
    return options->grain == FLAT_BY_FUNCTION && !options->inlines;
}

ProgramDetails report_flat_details(const ReportOptions *options)
{
    /* JSON gives every function's file and total; a pattern may be a file's name. */
    bool lines = options->json || options->focus != NULL || options->ignore != NULL ||
                 !is_by_plain_function(options);
    return (lines ? PROGRAM_LINES : 0) | (options->inlines ? PROGRAM_INLINES : 0) |
           (options->json ? PROGRAM_CALLS : 0);
}

bool report_flat(const Program *program, const Profile *profile, const ReportOptions *options,
                 GError **error)
{
    if ((options->grain == FLAT_BY_LINE || options->inlines) && program->lines->len == 0) {
        return model_fail(error, "%s has no debug information; build it with -g", program->path);
    }
    bool plain = is_by_plain_function(options);
    g_autoptr(Flat) flat = plain ? flat_by_function(program, profile)
                                 : flat_by(program, profile, options->grain, options->inlines);
    g_autoptr(Graph) graph = plain && options->json ? report_graph(flat, false) : NULL;
    g_autoptr(Selection) selection =
        report_select(flat, graph, options, (SelectFilter){.top = FITTING_ROWS});
    g_autoptr(GString) out = g_string_new(NULL);
    if (options->json) {
        report_json(out, flat, graph, selection);
    } else {
        TextStyle style = print_style();
        flat_text(out, &style, flat, selection);
    }
    return print_report(out, error);
}
