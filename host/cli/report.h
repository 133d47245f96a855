/* What the commands that print a report share. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "analysis/select.h"
#include "model/listing.h"

/* Starts zeroed: g_auto(ReportOptions) options = {0}; */
typedef struct {
    char *elf;
    gboolean json;
    char **focus;
    char **ignore;
    int top; /* negative unless it was given */
    gboolean all;
    FlatGrain grain; /* these two are for the flat profile */
    gboolean inlines;
} ReportOptions;

void report_options_clear(ReportOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportOptions, report_options_clear)

/* Adds --elf, --json, --focus, --ignore, --top and --all to `context`, and parses as
 * options_parse() does. */
bool report_parse(GOptionContext *context, ReportOptions *options, int *argc, char ***argv,
                  GError **error);

/* What report_flat() needs of the program. */
ProgramDetails report_flat_details(const ReportOptions *options);

/* Prints the flat profile. */
bool report_flat(const Program *program, const Profile *profile, const ReportOptions *options,
                 GError **error);

/* Applies the options' filters on top of `filter`. Its `top` stands only if --top was not given
 * and the report is text on a terminal. */
Selection *report_select(const Flat *flat, const Graph *graph, const ReportOptions *options,
                         SelectFilter filter);

/* Whether the report is text on a terminal, whose length the user has not set. */
bool report_is_fitted(const ReportOptions *options);

void report_note_no_match(void);

/* Fails, with the reason, unless the profile has stacks. */
bool report_require_stacks(const Profile *profile, GError **error);

/* Appends the JSON report. What a text's heading would warn of goes to standard error. */
void report_json(GString *out, const Flat *flat, const Graph *graph, const Selection *selection);

/* The graph of the counted and the sampled calls, and of those in the machine code if asked. */
Graph *report_graph(const Flat *flat, bool static_calls);

#endif
