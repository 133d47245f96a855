#include "analysis/flat.h"
#include "analysis/trees.h"
#include "capture/gmon.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/report.h"
#include "model/file.h"
#include "output/folded.h"

static GBytes *export_folded(const Inputs *inputs, GError **error)
{
    if (!report_require_stacks(inputs->profile, error)) {
        return NULL;
    }
    g_autoptr(Flat) flat = flat_by_function(inputs->program, inputs->profile);
    g_autoptr(Tree) tree = trees_top_down(flat);
    GString *out = g_string_new(NULL);
    folded_write(out, tree);
    return g_string_free_to_bytes(out);
}

static GBytes *export_gmon(const Inputs *inputs, GError **error)
{
    return gmon_write(inputs->program, inputs->profile, error);
}

typedef struct {
    const char *name;
    GBytes *(*write)(const Inputs *inputs, GError **error);
    ProgramDetails details;
    bool binary;
} Format;

static const Format FORMATS[] = {
    {"folded", export_folded, PROGRAM_CALLS, false},
    {"gmon", export_gmon, PROGRAM_CALLS, true},
};

static char *list_formats(void)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        g_string_append(list, i == 0 ? "" : i + 1 < G_N_ELEMENTS(FORMATS) ? ", " : " or ");
        g_string_append(list, FORMATS[i].name);
    }
    return g_string_free(list, FALSE);
}

static const Format *find_format(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (g_strcmp0(name, FORMATS[i].name) == 0) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

static bool check_output(const Format *format, const char *output, const char *elf, char **paths,
                         GError **error)
{
    if (output == NULL) {
        return !format->binary || print_style().columns == 0 ||
               options_fail(error, "%s is not text, so name a file with -o", format->name);
    }
    bool is_input = (elf != NULL && file_is_same(output, elf)) ||
                    (paths[0] == NULL && file_is_same(output, INPUTS_DEFAULT));
    for (; *paths != NULL; paths++) {
        is_input |= file_is_same(output, *paths);
    }
    return !is_input || options_fail(error, "%s is an input, and cannot be the output too", output);
}

static bool deliver(GBytes *bytes, const char *output, GError **error)
{
    if (output != NULL) {
        return file_save(output, bytes, error);
    }
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GString) out = g_string_new_len(data, (gssize)size);
    return print_report(out, error);
}

bool command_export(int argc, char **argv, GError **error)
{
    g_autofree char *formats = list_formats();
    g_autofree char *name = NULL;
    g_autofree char *output = NULL;
    g_autofree char *elf = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &name, formats, "NAME"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write this file, and not to standard output", "FILE"},
        {"elf", 0, 0, G_OPTION_ARG_FILENAME, &elf,
         "The program that was profiled; a capture does not need it", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        options_new("--format NAME [FILE...]", "Writes a profile for other tools. " INPUTS_HELP,
                    "fwprof export --format folded | flamegraph.pl > flame.svg");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!options_parse(context, &argc, &argv, error)) {
        return false;
    }
    const Format *format = find_format(name);
    if (format == NULL) {
        return options_fail(error, "--format must be %s", formats);
    }
    if (!check_output(format, output, elf, argv + 1, error)) {
        return false;
    }
    g_autoptr(Inputs) inputs = inputs_load(elf, argv + 1, format->details, error);
    g_autoptr(GBytes) bytes = inputs != NULL ? format->write(inputs, error) : NULL;
    return bytes != NULL && deliver(bytes, output, error);
}
