#include "output/summary.h"

#include <math.h>
#include <string.h>

static bool is_in_seconds(const Flat *flat)
{
    return flat->profile->dimension[0] == '\0';
}

static void append_count(GString *line, uint64_t count, const char *noun)
{
    text_grouped(line, count, 0);
    g_string_append_printf(line, " %s%s", noun, count == 1 ? "" : "s");
}

static void describe_duration(GString *line, const Flat *flat)
{
    const Profile *profile = flat->profile;
    double duration = flat->samples > 0
                          ? flat->period * (double)flat->samples + profile->stacks.seconds
                          : profile->seconds;
    if (!is_in_seconds(flat)) {
        g_string_append_printf(line, " of %.6g %s each", flat->period, profile->dimension);
        return;
    }
    if (duration > 0) {
        g_string_append(line, " in ");
        text_seconds(line, duration, 0);
        g_string_append(line, profile->emulated ? " of emulated time" : "");
    }
    if (flat->period > 0) {
        double rate = 1 / flat->period;
        g_string_append(line, profile->extra_variance > 0 ? ", at a mean of " : ", at ");
        g_string_append_printf(line, rate < 1000 ? "%.4g Hz" : "%.4g kHz",
                               rate < 1000 ? rate : rate / 1000);
    }
}

static void describe_run(GString *line, const Flat *flat)
{
    g_string_append_printf(line, "%s: ", program_file_name(flat->program->path));
    append_count(line, flat->samples, "sample");
    describe_duration(line, flat);
    if (flat->profile->cycles > 0 && !flat->profile->emulated) {
        g_string_append(line, "; ");
        append_count(line, flat->profile->cycles, "cycle");
    }
}

static void append_percent(GString *line, double fraction)
{
    g_string_append_printf(line, fraction < 0.001 ? "under 0.1%%" : "%.1f%%", 100 * fraction);
}

static void describe_profiler(GString *line, const Flat *flat)
{
    const Profile *profile = flat->profile;
    if (flat->profiler > 0) {
        g_string_append(line, "The profiler's own code has ");
        append_percent(line, flat->profiler / (double)flat->samples);
        g_string_append(line, " of the samples.");
    }
    if (profile->sampler_seconds > 0 && profile->seconds > 0) {
        g_string_append(line, line->len > 0 ? " Its" : "The profiler's");
        g_string_append(line, " sampling interrupt took ");
        text_seconds(line, profile->sampler_seconds, 0);
        g_string_append(line, " (");
        append_percent(line, profile->sampler_seconds / profile->seconds);
        g_string_append(line, ").");
    }
}

static void describe_no_samples(GString *line, const Flat *flat)
{
    if (flat->samples == 0) {
        g_string_append(line, "No samples were taken: profile for longer, or at a higher rate.");
    }
}

static void describe_blocked(GString *line, const Flat *flat)
{
    if (flat->profile->blocked > 0) {
        g_string_append(line, "The sampler was blocked for ");
        append_percent(line, (double)flat->profile->blocked / (double)flat->samples);
        g_string_append(line, " of the time, by masked interrupts or a handler of its priority.");
    }
}

static void describe_dropped_calls(GString *line, const Flat *flat)
{
    const Profile *profile = flat->profile;
    if (profile->dropped_calls == 0 && profile->incomplete->len == 0) {
        return;
    }
    g_string_append(line, "The arc table was full and lost ");
    append_count(line, profile->dropped_calls, "call");
    g_string_append(line, ": counts marked >= are incomplete.");
    if (profile->arc_bytes_needed > 0) {
        g_string_append_printf(line, " FWPROF_ARC_RAM(%u) would hold them all.",
                               profile->arc_bytes_needed);
    }
}

static void describe_stray_calls(GString *line, const Flat *flat)
{
    if (flat->stray_calls > 0) {
        append_count(line, flat->stray_calls, "call");
        g_string_append(line, " went to addresses that no function covers.");
    }
}

const char *summary_stacks_problem(const Profile *profile)
{
    switch (profile->stacks.state) {
    case STACKS_UNPATCHED:
        return "there are no call stacks, since the firmware is not patched; run `fwprof patch` on "
               "its ELF file after each link, and flash that";
    case STACKS_STALE:
        return "there are no call stacks, since the unwind table is stale and does not fit the "
               "code; run `fwprof patch` on the ELF file again, and flash that";
    case STACKS_DAMAGED:
        return "there are no call stacks, since their tree is damaged; check that no stack or "
               "stray "
               "pointer reaches libfwprof's RAM";
    default:
        return NULL;
    }
}

static void describe_stacks_problem(GString *line, const Flat *flat)
{
    const char *problem = summary_stacks_problem(flat->profile);
    if (problem != NULL) {
        g_string_append_printf(line, "%c%s.", g_ascii_toupper(problem[0]), problem + 1);
    }
}

static void describe_cuts(GString *line, const Flat *flat)
{
    static const char *const CAUSES[STACKS_ENDS] = {
        [FWPROF_WALK_TOO_DEEP] = ("at over " G_STRINGIFY(FWPROF_WALK_DEPTH) " frames"),
        [FWPROF_WALK_NO_RULE] = "in code that has no unwind rule",
        [FWPROF_WALK_UNREADABLE] = "at a stack that cannot be read",
        [STACKS_NO_ROOM] = "for want of FWPROF_STACK_TREE_RAM",
    };
    double counts[STACKS_ENDS];
    stacks_count_by_end(&flat->profile->stacks, flat->program, counts);
    bool first = true;
    for (size_t end = FWPROF_WALK_WHOLE + 1; end < STACKS_ENDS; end++) {
        if (counts[end] > 0) {
            g_string_append(line, first ? " Cut stacks: " : ", ");
            append_percent(line, counts[end] / stacks_count(&flat->profile->stacks));
            g_string_append_printf(line, " %s", CAUSES[end]);
            first = false;
        }
    }
    g_string_append(line, first ? "" : ".");
}

void summary_stacks(GString *out, const TextStyle *style, const Flat *flat)
{
    g_autoptr(GString) line = g_string_new("Totals are measured, from call stacks.");
    if (flat->profile->stacks.least_variance > 0) {
        g_string_append(line, " Their tree was full, which adds noise; more FWPROF_STACK_TREE_RAM "
                              "gives less.");
    }
    describe_cuts(line, flat);
    text_paragraph(out, style, TEXT_FAINT, line->str);
}

void summary_heading(GString *out, const TextStyle *style, const Flat *flat)
{
    static const struct {
        void (*describe)(GString *line, const Flat *flat);
        TextColour colour;
    } LINES[] = {
        {describe_run, TEXT_STRONG},
        {describe_profiler, TEXT_PLAIN},
        {describe_no_samples, TEXT_WARNING},
        {describe_blocked, TEXT_WARNING},
        {describe_dropped_calls, TEXT_WARNING},
        {describe_stray_calls, TEXT_WARNING},
        {describe_stacks_problem, TEXT_WARNING},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        LINES[i].describe(line, flat);
        if (line->len > 0) {
            text_paragraph(out, style, LINES[i].colour, line->str);
        }
    }
    g_string_append_c(out, '\n');
}

static double in_points(const Flat *flat, double error)
{
    return error > 0 ? MIN(ceil(1000 * error / (double)flat->samples) / 10, 100) : 0;
}

double summary_error(const Flat *flat, const FlatRow *row)
{
    return in_points(flat, flat_error(flat, row));
}

void summary_error_column(GString *out, const TextStyle *style, const Flat *flat, double error)
{
    text_colour(out, style, TEXT_FAINT);
    if (error > 0) {
        text_fixed(out, in_points(flat, error), 1, SUMMARY_ERROR_WIDTH);
    } else {
        text_spaces(out, SUMMARY_ERROR_WIDTH);
    }
    text_colour(out, style, TEXT_PLAIN);
}

uint64_t summary_whole(double samples)
{
    return samples < 0x1p64 ? (uint64_t)round(samples) : UINT64_MAX;
}

void summary_figures(GString *out, const Flat *flat, const FlatRow *row)
{
    if (row->self > 0) {
        append_percent(out, row->self / (double)flat->samples);
        g_string_append_printf(out, " (+/- %.1f), ", summary_error(flat, row));
    }
    append_count(out, summary_whole(row->self), "sample");
    if (row->self > 0 && flat->period > 0 && is_in_seconds(flat)) {
        g_string_append(out, ", ");
        text_seconds(out, row->self * flat->period, 0);
    }
    if (row->counted) {
        g_string_append(out, row->incomplete ? ", >=" : ", ");
        append_count(out, row->calls, "call");
    }
}

void summary_share(GString *out, double part, double whole)
{
    double percent = whole > 0 ? 100 * part / whole : 0;
    if (percent <= 0 || percent >= 0.05) {
        text_fixed(out, percent, 1, SUMMARY_SHARE_WIDTH - 1);
        g_string_append_c(out, '%');
    } else {
        text_right(out, "<0.1%", SUMMARY_SHARE_WIDTH);
    }
}

void summary_time(GString *out, const Flat *flat, double samples)
{
    double amount = samples * flat->period;
    if (amount <= 0) {
        text_spaces(out, SUMMARY_TIME_WIDTH);
    } else if (is_in_seconds(flat)) {
        text_seconds(out, amount, SUMMARY_TIME_WIDTH);
    } else {
        g_string_append_printf(out, " %*.4g", SUMMARY_TIME_WIDTH - 1, amount);
    }
}

const char *summary_time_title(const Flat *flat)
{
    return is_in_seconds(flat) ? "time" : "amount";
}

unsigned summary_count_width(uint64_t largest, const char *title)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    text_grouped(digits, largest, 0);
    return (unsigned)MAX(digits->len, strlen(title)) + 2;
}

unsigned summary_calls_width(const Flat *flat)
{
    uint64_t largest = 0;
    for (guint id = 0; id < flat->rows->len; id++) {
        largest = MAX(largest, flat_row(flat, id)->calls);
    }
    return summary_count_width(largest, "calls") + (flat->profile->incomplete->len > 0 ? 2 : 0);
}

void summary_calls(GString *out, uint64_t calls, bool lower_bound, unsigned width)
{
    if (!lower_bound) {
        text_spaces(out, 1);
        text_grouped(out, calls, width - 1);
        return;
    }
    g_autoptr(GString) marked = g_string_new(" >=");
    text_grouped(marked, calls, 0);
    text_right(out, marked->str, width);
}

static char *blocked_label(const Flat *flat, const FlatRow *row)
{
    const GPtrArray *blockers = flat->profile->blockers;
    GString *label = g_string_new(row->label);
    for (guint i = 0; i < blockers->len; i++) {
        g_string_append(label, i == 0 ? " masked code or " : ", ");
        g_string_append(label, g_ptr_array_index(blockers, i));
    }
    return g_string_free(label, FALSE);
}

void summary_name(GString *out, const TextStyle *style, const Flat *flat, const FlatRow *row,
                  const char *note)
{
    bool lost = row->kind == FLAT_BLOCKED || row->kind == FLAT_CUT || row->kind == FLAT_UNKNOWN ||
                row->kind == FLAT_OTHER_STATE;
    g_autofree char *described = row->kind == FLAT_BLOCKED ? blocked_label(flat, row) : NULL;
    bool lacks_lines =
        flat->grain == FLAT_BY_FILE && row->file != NULL && row->source == PROGRAM_NONE;
    note = row->kind == FLAT_INLINED ? " (inlined)" : lacks_lines ? " (no lines)" : note;
    if (lost) {
        text_colour(out, style, TEXT_WARNING);
    }
    text_fitted(out, style, described != NULL ? described : row->label, (unsigned)strlen(note));
    if (lost || note[0] != '\0') {
        text_colour(out, style, TEXT_FAINT);
        g_string_append(out, note);
        text_colour(out, style, TEXT_PLAIN);
    }
}

void summary_hidden(GString *out, const TextStyle *style, const Selection *selection)
{
    g_autoptr(GString) line = g_string_new("<");
    append_count(line, selection->hidden_rows, "other");
    g_string_append(line, selection->cut_to_fit ? "; --top 0 for all>" : ">");
    text_colour(out, style, TEXT_FAINT);
    text_fitted(out, style, line->str, 0);
    text_colour(out, style, TEXT_PLAIN);
    g_string_append_c(out, '\n');
}
