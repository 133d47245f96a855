#include "analysis/prof.h"
#include "analysis/flat.h"
#include "analysis/plot.h"
#include "capture/gmon.h"
#include "capture/mon.h"
#include "cli/classic.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "model/file.h"
#include "output/plot_svg.h"
#include "output/plot_text.h"
#include "output/prof_text.h"

#include <string.h>

#define DEFAULT_FILE "mon.out"
#define SUM_FILE "mon.sum"

typedef struct {
    gboolean all;
    gboolean by_address;
    gboolean by_calls;
    gboolean sum;
    gboolean unused_too;
    gboolean plot;
    char *svg;
    guint64 range[2]; /* percentages of the code */
    size_t bounds;    /* how many of those were given */
} Options;

/* -LOW and -HIGH are no options that GOption knows, so they are taken out first. */
static bool take_range(Options *options, int *argc, char **argv, GError **error)
{
    int kept = 1;
    bool ended = false;
    for (int i = 1; i < *argc; i++) {
        ended |= strcmp(argv[i], "--") == 0;
        if (ended || argv[i][0] != '-' || !g_ascii_isdigit(argv[i][1])) {
            argv[kept++] = argv[i];
        } else if (options->bounds == G_N_ELEMENTS(options->range) ||
                   !g_ascii_string_to_unsigned(argv[i] + 1, 10, 0, 100,
                                               &options->range[options->bounds++], NULL) ||
                   options->range[0] >= options->range[1]) {
            return options_fail(error, "%s does not fit -LOW -HIGH, two rising percentages",
                                argv[i]);
        }
    }
    *argc = kept;
    return true;
}

static bool is_input(const char *path, char **operands)
{
    bool found = file_is_same(path, CLASSIC_PROGRAM) || file_is_same(path, DEFAULT_FILE);
    for (; *operands != NULL; operands++) {
        found |= file_is_same(path, *operands);
    }
    return found;
}

static bool parse(Options *options, int *argc, char ***argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"all", 'a', 0, G_OPTION_ARG_NONE, &options->all,
         "Name static functions too, not just their files", NULL},
        {"by-address", 'l', 0, G_OPTION_ARG_NONE, &options->by_address, "List in address order",
         NULL},
        {"by-calls", 'n', 0, G_OPTION_ARG_NONE, &options->by_calls, "List most calls first", NULL},
        {"sum", 's', 0, G_OPTION_ARG_NONE, &options->sum, "Also write the sum to " SUM_FILE, NULL},
        {"unused", 'z', 0, G_OPTION_ARG_NONE, &options->unused_too,
         "Also list functions with no time and no calls", NULL},
        {"plot", 'v', 0, G_OPTION_ARG_NONE, &options->plot,
         "Plot time against address, from LOW to HIGH percent of the code", NULL},
        {"svg", 'o', 0, G_OPTION_ARG_FILENAME, &options->svg, "Write the plot to an SVG file",
         "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        options_new("[-LOW [-HIGH]] [PROGRAM [FILE...]]",
                    "Reports as Unix prof does. PROGRAM is " CLASSIC_PROGRAM
                    " and FILE is " DEFAULT_FILE " unless they are given.\n"
                    "A FILE may also be a capture, a dump or a gmon.out; several are summed.",
                    "fwprof prof -v -25 -75 app.elf gmon.out");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!take_range(options, argc, *argv, error) || !options_parse(context, argc, argv, error)) {
        return false;
    }
    options->plot |= options->svg != NULL;
    if (options->svg != NULL && is_input(options->svg, *argv + 1)) {
        return options_fail(error, "%s is an input, and cannot be the output too", options->svg);
    }
    if (options->by_address && options->by_calls) {
        return options_fail(error, "-l and -n ask for different orders");
    }
    return options->plot || options->bounds == 0 ||
           options_fail(error, "-LOW and -HIGH are the range of a plot, and need -v");
}

static bool write_sum(const Inputs *inputs, GError **error)
{
    g_autoptr(GBytes) bytes = mon_write(inputs->program, inputs->profile);
    if (bytes != NULL) {
        return file_save(SUM_FILE, bytes, error);
    }
    bytes = gmon_write(inputs->program, inputs->profile, error);
    if (bytes == NULL || !file_save(SUM_FILE, bytes, error)) {
        return false;
    }
    print_note(SUM_FILE " is in gmon.out's format, since mon.out's cannot hold this sum");
    return true;
}

static bool print_table(const Inputs *inputs, const Options *options, GError **error)
{
    g_autoptr(Flat) flat = flat_by_function(inputs->program, inputs->profile);
    if (!options->all) {
        prof_group_statics(flat);
    }
    ProfOrder order = options->by_address ? PROF_BY_ADDRESS
                      : options->by_calls ? PROF_BY_CALLS
                                          : PROF_BY_TIME;
    g_autoptr(GArray) ids = prof_order(flat, order, options->unused_too);
    g_autoptr(GString) out = g_string_new(NULL);
    prof_text(out, flat, ids);
    return print_report(out, error);
}

static bool draw_plot(const Inputs *inputs, const Options *options, GError **error)
{
    TextStyle style = print_style();
    g_autoptr(Flat) flat = flat_by(inputs->program, inputs->profile, FLAT_BY_ADDRESS, false);
    g_autoptr(Plot) plot =
        plot_new(flat, (double)options->range[0] / 100, (double)options->range[1] / 100,
                 options->svg != NULL ? PLOT_SVG_COLUMNS : plot_text_columns(&style));
    g_autoptr(GString) out = g_string_new(NULL);
    if (options->svg == NULL) {
        plot_text(out, &style, plot);
        return print_report(out, error);
    }
    plot_svg(out, plot);
    g_autoptr(GBytes) bytes = g_bytes_new_static(out->str, out->len);
    return file_save(options->svg, bytes, error);
}

bool command_prof(int argc, char **argv, GError **error)
{
    Options options = {.range = {0, 100}};
    bool parsed = parse(&options, &argc, &argv, error);
    G_GNUC_UNUSED g_autofree char *svg = options.svg;
    g_autoptr(Inputs) inputs =
        parsed ? classic_load(argv + 1, DEFAULT_FILE, false,
                              options.sum ? PROGRAM_CALLS : PROGRAM_BASICS, error)
               : NULL;
    return inputs != NULL && (!options.sum || write_sum(inputs, error)) &&
           (options.plot ? draw_plot : print_table)(inputs, &options, error);
}
