#include "analysis/annotate.h"
#include "analysis/flat.h"
#include "capture/input.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/report.h"
#include "model/error.h"
#include "model/file.h"
#include "output/annotate_text.h"
#include "output/json.h"
#include "symbols/disassemble.h"
#include "symbols/source.h"

#include <string.h>

#define HOTTEST 3 /* how many functions to show when none is named */

typedef struct {
    ReportOptions report;
    char *function;
    SourceSearch search;
} Request;

/* Each source is read once, and stays in `files` for as long as the listings are used. */
static void attach_files(const Program *program, const SourceSearch *search, GHashTable *files,
                         Listing *listing)
{
    for (guint i = 0; i < listing->lines->len; i++) {
        ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
        gpointer key = GUINT_TO_POINTER(line->source);
        if (!g_hash_table_contains(files, key)) {
            g_hash_table_insert(files, key, source_open(program, line->source, search));
        }
        line->file = g_hash_table_lookup(files, key);
    }
}

static GPtrArray *make_listings(const Inputs *inputs, const Selection *selection,
                                const SourceSearch *search, GHashTable *files, GError **error)
{
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_free);
    g_autoptr(GArray) gathered = annotate_gather(inputs->program, inputs->profile);
    for (guint i = 0; i < selection->ids->len; i++) {
        Listing *listing = listing_new(selection_id(selection, i));
        g_ptr_array_add(listings, listing);
        if (!disassemble_function(inputs->program, listing, error)) {
            return NULL;
        }
        annotate_fill(inputs->program, gathered, listing);
        attach_files(inputs->program, search, files, listing);
    }
    return g_steal_pointer(&listings);
}

static bool names_a_function(const Flat *flat, const char *pattern)
{
    for (guint id = 0; id < flat->program->functions->len; id++) {
        if (select_matches(flat, flat_row(flat, id), pattern)) {
            return true;
        }
    }
    return false;
}

static Selection *choose(const Flat *flat, const Graph *graph, Request *request, GError **error)
{
    SelectFilter filter = {.name = request->function, .functions_only = true};
    if (request->function == NULL) {
        bool unlimited = request->report.top < 0 && request->report.focus == NULL;
        request->report.top = unlimited ? HOTTEST : request->report.top;
    } else if (!names_a_function(flat, request->function)) {
        model_fail(error,
                   "no function or profile is called %s; `fwprof flat --all` lists the functions, "
                   "and `fwprof flat --inlines` those that were inlined",
                   request->function);
        return NULL;
    } else if (strpbrk(request->function, "*?") == NULL) {
        filter.scope = SELECT_ALL;
    }
    return report_select(flat, graph, &request->report, filter);
}

static bool print_listings(const Inputs *inputs, Request *request, GError **error)
{
    g_autoptr(Flat) flat = flat_by_sampled_function(inputs->program, inputs->profile);
    g_autoptr(Graph) graph = request->report.json ? report_graph(flat, false) : NULL;
    g_autoptr(Selection) selection = choose(flat, graph, request, error);
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)listing_file_free);
    g_autoptr(GPtrArray) listings =
        selection != NULL ? make_listings(inputs, selection, &request->search, files, error) : NULL;
    if (listings == NULL) {
        return false;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    if (request->report.json) {
        json_report(out, flat, graph, selection, listings);
    } else {
        TextStyle style = print_style();
        annotate_text(out, &style, flat, listings);
    }
    return print_report(out, error);
}

/* A program often has the name of one of its functions, and a pattern may be a source's name. */
static bool is_profile(const char *operand)
{
    g_autoptr(GBytes) bytes =
        g_file_test(operand, G_FILE_TEST_IS_REGULAR) ? file_load(operand, "", NULL) : NULL;
    gsize size = 0;
    const char *data = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
    return size > 0 && !input_is_elf(bytes) && memchr(data, '\0', size) != NULL;
}

static bool check_maps(char **maps, GError **error)
{
    for (; maps != NULL && *maps != NULL; maps++) {
        if (strchr(*maps, '=') == NULL || **maps == '=') {
            return options_fail(error, "--source-map takes FROM=TO, not \"%s\"", *maps);
        }
    }
    return true;
}

bool command_annotate(int argc, char **argv, GError **error)
{
    g_auto(ReportOptions) options = {0};
    g_auto(GStrv) maps = NULL;
    gboolean trust = FALSE;
    const GOptionEntry entries[] = {
        {"source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &maps,
         "Look in the folder TO for sources that were built in FROM; may be repeated", "FROM=TO"},
        {"trust-source", 0, 0, G_OPTION_ARG_NONE, &trust,
         "Show a source that is newer than the build, if there is no digest to check it by", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = options_new(
        "[FUNCTION] [FILE...]",
        "Shows a function's source and disassembly with the share of each line.\n"
        "FUNCTION may have * and ?. Without it, the hottest three are shown." INPUTS_HELP,
        "fwprof annotate checksum --source-map /builds/app=.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!report_parse(context, &options, &argc, &argv, error) || !check_maps(maps, error)) {
        return false;
    }
    bool named = argc > 1 && !is_profile(argv[1]);
    Request request = {options, named ? argv[1] : NULL, {maps, trust}};
    g_autoptr(Inputs) inputs =
        inputs_load(options.elf, argv + 1 + named, PROGRAM_CALLS | PROGRAM_LINES, error);
    return inputs != NULL && print_listings(inputs, &request, error);
}
