#include "analysis/flat.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/report.h"
#include "model/error.h"
#include "output/graph_text.h"
#include "output/summary.h"

#define FITTING_ENTRIES 10

static const char NO_CALLS[] =
    "No calls were counted or sampled, so there is no call graph. Give the firmware "
    "FWPROF_UNWIND_FLASH() and run `fwprof patch` on it, or compile and link it with -pg; or add "
    "--static to see the calls in the machine code.";

static bool print_graph(const Inputs *inputs, const ReportOptions *options, bool static_calls,
                        GError **error)
{
    if (static_calls && inputs->program->machine != PROGRAM_MACHINE_ARM) {
        return model_fail(error, "%s is not Thumb code, so its calls cannot be read; drop --static",
                          inputs->program->path);
    }
    g_autoptr(Flat) flat = flat_by_function(inputs->program, inputs->profile);
    g_autoptr(Graph) graph = report_graph(flat, static_calls);
    g_autoptr(Selection) selection = report_select(
        flat, graph, options, (SelectFilter){.top = FITTING_ENTRIES, .by_total = true});
    bool has_calls = static_calls || graph_is_measured(graph) || graph->arcs->len > 0;
    TextStyle style = print_style();
    g_autoptr(GString) out = g_string_new(NULL);
    if (options->json) {
        report_json(out, flat, graph, selection);
        if (!has_calls) {
            print_note("%s", NO_CALLS);
        }
    } else if (has_calls) {
        graph_text(out, &style, graph, selection);
    } else {
        summary_heading(out, &style, flat);
        text_paragraph(out, &style, TEXT_PLAIN, NO_CALLS);
    }
    return print_report(out, error);
}

bool command_graph(int argc, char **argv, GError **error)
{
    g_auto(ReportOptions) options = {0};
    gboolean static_calls = FALSE;
    const GOptionEntry entries[] = {
        {"static", 0, 0, G_OPTION_ARG_NONE, &static_calls,
         "Add the calls found in the machine code", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = options_new(
        "[FILE...]",
        "Shows who called whom, and each function's time with its callees. " INPUTS_HELP,
        "fwprof graph --focus 'uart_*' profile.fwprof");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!report_parse(context, &options, &argc, &argv, error)) {
        return false;
    }
    g_autoptr(Inputs) inputs =
        inputs_load(options.elf, argv + 1, report_flat_details(&options) | PROGRAM_CALLS, error);
    return inputs != NULL && print_graph(inputs, &options, static_calls, error);
}
