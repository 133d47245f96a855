#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/report.h"

#include <string.h>

static bool parse_grain(const char *word, FlatGrain *grain, GError **error)
{
    for (FlatGrain each = FLAT_BY_FUNCTION; each <= FLAT_BY_ADDRESS; each++) {
        if (word == NULL || strcmp(word, flat_grain_name(each)) == 0) {
            *grain = each;
            return true;
        }
    }
    return options_fail(error, "--by takes function, line, file or address, not \"%s\"", word);
}

bool command_flat(int argc, char **argv, GError **error)
{
    g_auto(ReportOptions) options = {0};
    g_autofree char *by = NULL;
    const GOptionEntry entries[] = {
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by,
         "A row for each function (the default), line, file or address", "WHAT"},
        {"inlines", 0, 0, G_OPTION_ARG_NONE, &options.inlines,
         "Give inlined functions rows of their own", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        options_new("[FILE...]", "Shows where the time went. " INPUTS_HELP,
                    "fwprof flat --by line --top 10 profile.fwprof");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!report_parse(context, &options, &argc, &argv, error) ||
        !parse_grain(by, &options.grain, error)) {
        return false;
    }
    g_autoptr(Inputs) inputs =
        inputs_load(options.elf, argv + 1, report_flat_details(&options), error);
    return inputs != NULL && report_flat(inputs->program, inputs->profile, &options, error);
}
