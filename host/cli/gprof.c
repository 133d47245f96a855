#include "capture/gmon.h"
#include "cli/classic.h"
#include "cli/commands.h"
#include "cli/gprof_options.h"
#include "cli/print.h"
#include "model/error.h"
#include "model/file.h"
#include "symbols/source.h"

#define DEFAULT_FILE "gmon.out"
#define SUM_FILE "gmon.sum"

/* FreeBSD's programs write NAME.gmon, and all others gmon.out. */
static char *default_file(const GprofOptions *options)
{
    if (options->names_from_capture) {
        return g_strdup(INPUTS_DEFAULT);
    }
    const char *program = g_ptr_array_index(options->operands, 0);
    g_autofree char *named =
        g_strconcat(program_file_name(program != NULL ? program : CLASSIC_PROGRAM), ".gmon", NULL);
    return g_strdup(options->bsd && g_file_test(named, G_FILE_TEST_EXISTS) ? named : DEFAULT_FILE);
}

static bool write_sum(const Inputs *inputs, GError **error)
{
    g_autoptr(GBytes) bytes = gmon_write(inputs->program, inputs->profile, error);
    return bytes != NULL && file_save(SUM_FILE, bytes, error);
}

static ListingFile *find_source(const Program *program, uint32_t source, const GPtrArray *folders)
{
    ListingFile *file = source_open(program, source, &(SourceSearch){0});
    const ProgramSource *wanted = program_source(program, source);
    for (guint i = 0; file->state != LISTING_CURRENT && folders != NULL && i < folders->len; i++) {
        g_autofree char *map = g_strdup_printf("%s=%s/%s", wanted->path,
                                               (const char *)folders->pdata[i], wanted->name);
        /* A copy is newer than the build, and the user has vouched for it. */
        ListingFile *other =
            source_open(program, source, &(SourceSearch){(char *[]){map, NULL}, true});
        bool better = other->state != LISTING_MISSING;
        listing_file_free(better ? file : other);
        file = better ? other : file;
    }
    return file;
}

static void print_sources(GprofPage *page, const GprofReport *report, const GPtrArray *folders)
{
    const GprofCount *counts = (const GprofCount *)(void *)report->annotations->data;
    guint total = report->annotations->len;
    if (total == 0 || counts[0].place.source == PROGRAM_NONE) {
        print_note("there is no source to annotate: that takes a build with -g and -pg");
    }
    for (guint first = 0, end = 0; first < total && counts[first].place.source != PROGRAM_NONE;
         first = end) {
        while (end < total && counts[end].place.source == counts[first].place.source) {
            end++;
        }
        ListingFile *file = find_source(report->flat->program, counts[first].place.source, folders);
        if (file->state == LISTING_CURRENT) {
            gprof_text_source(page, file, &counts[first], end - first);
        } else {
            print_note("%s %s; give -I the folder of the source that was compiled", file->path,
                       file->state == LISTING_MISSING ? "is missing"
                                                      : "has changed since the build");
        }
        listing_file_free(file);
    }
}

static void drain(GString *text, void *context)
{
    GError **failure = context;
    if (*failure == NULL) {
        print_report(text, failure);
    }
    g_string_truncate(text, 0);
}

static bool print(const GprofReport *report, const GprofOptions *options, GError **error)
{
    GError *failure = NULL;
    GprofPage *page = gprof_page_new(report, &options->style, drain, &failure);
    GprofSections sections = options->request.sections;
    if (options->request.cycle_limit > 0) {
        gprof_text_cuts(page, options->request.cycle_limit);
    }
    if (sections & GPROF_FLAT && !options->style.bsd) {
        gprof_text_flat(page);
    }
    if (sections & GPROF_GRAPH) {
        gprof_text_graph(page);
    }
    if (sections & GPROF_FLAT && options->style.bsd) {
        gprof_text_flat(page);
    }
    if (sections & GPROF_GRAPH) {
        gprof_text_index(page);
    }
    if (sections & GPROF_EXECUTIONS) {
        gprof_text_executions(page);
    }
    if (sections & GPROF_ANNOTATIONS) {
        print_sources(page, report, options->source_folders);
    }
    gprof_page_finish(page);
    if (failure != NULL) {
        g_propagate_error(error, failure);
    }
    return failure == NULL;
}

static bool report(const Inputs *inputs, const GprofOptions *options, GError **error)
{
    const Program *program = inputs->program;
    if (options->request.static_calls && program->machine != PROGRAM_MACHINE_ARM) {
        return model_fail(error,
                          "-c finds calls in Thumb code only, and %s is for another machine; "
                          "leave out -c",
                          program->path);
    }
    if (options->request.by_line && program->lines->len == 0) {
        print_note("%s has no debug information, so rows are whole functions; build it with -g",
                   program->path);
    }
    g_autoptr(GprofReport) found = gprof_analyse(program, inputs->profile, &options->request);
    for (guint i = 0; i < found->unmatched->len; i++) {
        print_note("\"%s\" names nothing in %s", (const char *)found->unmatched->pdata[i],
                   program->path);
    }
    return print(found, options, error);
}

bool command_gprof(int argc, char **argv, GError **error)
{
    g_auto(GprofOptions) options = {0};
    if (!gprof_options_parse(&options, argc, argv, error)) {
        return false;
    }
    if (options.text != NULL) {
        g_autoptr(GString) text = g_string_new(options.text);
        return print_report(text, error);
    }
    bool shows_files = options.style.with_files || options.style.full_paths;
    g_autofree char *file = default_file(&options);
    g_autoptr(Inputs) inputs =
        classic_load((char **)options.operands->pdata, file, options.names_from_capture,
                     gprof_details(&options.request) | (shows_files ? PROGRAM_LINES : 0), error);
    return inputs != NULL && (!options.sum || write_sum(inputs, error)) &&
           (options.request.sections == 0 || report(inputs, &options, error));
}
