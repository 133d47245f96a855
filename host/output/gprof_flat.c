#include "output/gprof_page.h"

#define SELF_WIDTH 8
#define FETCH_AHEAD 8 /* rows; they are in no order that the cache could foresee */

static const char LEGEND[] =
    "\n"
    " % time      this row's share of the samples in this table.\n"
    " cumulative  the time of this row and of all those above it.\n"
    " self        the time spent in the function itself. Rows are sorted by it.\n"
    " calls       how often other functions called it. Blank if it was built without -pg,\n"
    "             or never called.\n"
    " self/call   the mean time of a call, in the function itself.\n"
    " total/call  the same, with its share of the time of what it called.\n"
    " name        the function. A name in <> is time that belongs to no function.\n";

typedef struct {
    char prefix;
    double factor;
} Scale;

/* GNU's gives the slowest call one to three whole digits; BSD's goes by the sampling rate. */
static Scale choose_scale(const GprofPage *page)
{
    static const Scale SCALES[] = {{'T', 1e-12}, {'G', 1e-9}, {'M', 1e-6}, {'K', 1e-3}, {' ', 1},
                                   {'m', 1e3},   {'u', 1e6},  {'n', 1e9},  {'p', 1e12}};
    double period = page->time.period;
    double slowest = 0;
    for (guint i = 0; i < page->report->rows->len; i++) {
        slowest = MAX(slowest, g_array_index(page->report->rows, GprofRow, i).total_per_call);
    }
    slowest = slowest > 0 ? slowest * period : 1;
    if (page->style->bsd) {
        slowest = period <= 1e-7 ? 1e-8 : period <= 1e-4 ? 1e-5 : 1e-2;
    }
    const Scale *scale = SCALES;
    while (slowest * scale->factor < 1 && scale + 1 < SCALES + G_N_ELEMENTS(SCALES)) {
        scale++;
    }
    return (Scale){scale->prefix, scale->factor * period};
}

static void append_heading(GprofPage *page, Scale scale, int extra)
{
    GString *out = page->out;
    g_autoptr(GString) unit = g_string_new(NULL);
    text_escaped(unit, page->time.unit);
    if (page->style->bsd) {
        gprof_page_granularity(page, page->report->flat_total, "no time accumulated");
    } else {
        g_string_append_printf(out, "Flat profile:\n\nEach sample counts as %g %s.\n%s",
                               page->time.period, unit->str,
                               page->report->flat_total > 0 ? "" : " no time accumulated\n\n");
    }
    g_autofree char *per_call = g_strdup_printf("%c%c/call", scale.prefix, page->time.letter);
    g_string_append_printf(out, "  %%   %*s %*s %8s %8s %8s  %8s\n", 10 + extra, "cumulative",
                           SELF_WIDTH + extra, "self  ", "", "self  ", "total ", "");
    g_string_append_printf(out, " time %*s  %*s %8s %8s %8s  name    \n", 9 + extra, unit->str,
                           SELF_WIDTH + extra, unit->str, "calls", per_call, per_call);
}

static void append_row(GprofPage *page, const GprofRow *row, double cumulative, Scale scale,
                       unsigned extra)
{
    GString *out = page->out;
    bool bsd = page->style->bsd;
    double total = page->report->flat_total;
    text_fixed(out, total > 0 ? 100 * row->self / total : 0, bsd ? 1 : 2, bsd ? 5 : 6);
    classic_time_append(out, &page->time, cumulative, (bsd ? 10 : 9) + extra);
    classic_time_append(out, &page->time, row->self, SELF_WIDTH + extra);
    if (row->calls > 0) {
        g_string_append_c(out, ' ');
        text_integer(out, row->calls, 8);
        classic_time_per_call(out, row->self_per_call * scale.factor);
        classic_time_per_call(out, row->total_per_call * scale.factor);
    }
    text_spaces(out, row->calls > 0 ? 2 : 29);
    if (row->id == PROGRAM_NONE) {
        text_escaped(out, row->name);
    } else {
        gprof_page_name_at(page, out, row->id, row->place);
        if (bsd) {
            gprof_page_tag(page, out, row->id, true);
        }
    }
    gprof_page_end_line(page);
}

void gprof_text_flat(GprofPage *page)
{
    Scale scale = choose_scale(page);
    unsigned extra = MAX(page->time.digits, SELF_WIDTH) - SELF_WIDTH;
    gprof_page_begin(page);
    append_heading(page, scale, (int)extra);
    double cumulative = 0;
    for (guint i = 0; i < page->report->rows->len; i++) {
        const GprofRow *row = &g_array_index(page->report->rows, GprofRow, i);
        const GprofRow *soon = row + MIN(FETCH_AHEAD, page->report->rows->len - 1 - i);
        __builtin_prefetch(soon->name);
        __builtin_prefetch(
            &flat_row(page->report->flat, soon->id != PROGRAM_NONE ? soon->id : 0)->name);
        cumulative += row->self;
        append_row(page, row, cumulative, scale, extra);
    }
    g_string_append(page->out, page->style->brief ? "" : LEGEND);
}
