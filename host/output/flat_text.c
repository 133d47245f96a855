#include "output/flat_text.h"

#include "output/summary.h"

#include <inttypes.h>
#include <string.h>

#define ROOM_FOR_NAMES 26 /* on a terminal, before the columns that can be done without */
#define WIDEST_BAR 20
#define NARROWEST_BAR 6
#define WIDEST_PLACE 32

/* A width of 0 leaves a column out. */
typedef struct {
    GString *out;
    const TextStyle *style;
    const Flat *flat;
    bool time;
    unsigned samples_width;
    unsigned calls_width;
    bool per_call;
    unsigned bar_width;
    double bar_scale;
    unsigned place_width;
    GString *place;
} Table;

/* "crc.c:41", after the address if the rows are addresses. */
static void describe_place(const Table *table, const FlatRow *row)
{
    g_string_truncate(table->place, 0);
    if (table->flat->grain == FLAT_BY_ADDRESS && row->end != 0) {
        g_string_append_printf(table->place, "0x%08" PRIx64 "  ", row->start);
    }
    if (row->line != 0) {
        text_escaped(table->place, row->file);
        g_string_append_c(table->place, ':');
        text_integer(table->place, row->line, 0);
    }
}

static unsigned place_width(const Table *table, const Selection *selection)
{
    size_t widest = strlen("address");
    for (guint i = 0; i < selection->ids->len; i++) {
        describe_place(table, flat_row(table->flat, selection_id(selection, i)));
        widest = MAX(widest, table->place->len);
    }
    return (unsigned)MIN(widest, WIDEST_PLACE) + 2;
}

static void fit_terminal(Table *table)
{
    unsigned used = SUMMARY_SHARE_WIDTH + SUMMARY_ERROR_WIDTH + SUMMARY_TIME_WIDTH +
                    table->calls_width + table->place_width + 2 + ROOM_FOR_NAMES;
    int spare = (int)table->style->columns - (int)used;
    table->time = spare > -ROOM_FOR_NAMES / 2;
    bool bar = spare >= NARROWEST_BAR + 1;
    spare -= bar ? NARROWEST_BAR + 1 : 0;
    table->samples_width = spare >= (int)table->samples_width ? table->samples_width : 0;
    spare -= (int)table->samples_width;
    table->per_call &= spare >= SUMMARY_TIME_WIDTH;
    spare -= table->per_call ? SUMMARY_TIME_WIDTH : 0;
    table->bar_width = bar ? (unsigned)MIN(NARROWEST_BAR + spare / 2, WIDEST_BAR) : 0;
}

static void lay_out(Table *table, const Selection *selection)
{
    const Flat *flat = table->flat;
    table->time = true;
    table->samples_width = summary_count_width(flat->samples, "samples");
    if (flat->grain == FLAT_BY_FUNCTION && flat->profile->counts_calls) {
        table->calls_width = summary_calls_width(flat);
        table->per_call = true;
    }
    if (flat->grain == FLAT_BY_LINE || flat->grain == FLAT_BY_ADDRESS) {
        table->place_width = place_width(table, selection);
    }
    if (table->style->columns > 0) {
        fit_terminal(table);
    }
    table->bar_scale = selection->ids->len ? flat_row(flat, selection_id(selection, 0))->self : 0;
}

static void append_title(const Table *table, const char *title, unsigned width)
{
    if (width > 0) {
        text_right(table->out, title, width);
    }
}

static void append_titles(const Table *table)
{
    FlatGrain grain = table->flat->grain;
    text_colour(table->out, table->style, TEXT_STRONG);
    append_title(table, "self", SUMMARY_SHARE_WIDTH);
    append_title(table, "+/-", SUMMARY_ERROR_WIDTH);
    append_title(table, "", table->bar_width > 0 ? table->bar_width + 1 : 0);
    append_title(table, summary_time_title(table->flat), table->time ? SUMMARY_TIME_WIDTH : 0);
    append_title(table, "samples", table->samples_width);
    append_title(table, "calls", table->calls_width);
    append_title(table, "per call", table->per_call ? SUMMARY_TIME_WIDTH : 0);
    const char *place = grain == FLAT_BY_LINE ? "line" : grain == FLAT_BY_ADDRESS ? "address" : "";
    g_string_append_printf(table->out, "  %-*s%s", (int)table->place_width, place,
                           grain == FLAT_BY_FILE ? "file" : "function");
    text_colour(table->out, table->style, TEXT_PLAIN);
    g_string_append_c(table->out, '\n');
}

static void append_numbers(const Table *table, const FlatRow *row, bool is_remainder)
{
    GString *out = table->out;
    summary_share(out, row->self, (double)table->flat->samples);
    summary_error_column(out, table->style, table->flat,
                         is_remainder ? 0 : flat_error(table->flat, row));
    if (table->bar_width > 0) {
        bool drawn = !is_remainder && table->bar_scale > 0;
        text_spaces(out, 1);
        text_bar(out, table->style, drawn ? row->self / table->bar_scale : 0, table->bar_width);
    }
    if (table->time) {
        summary_time(out, table->flat, row->self);
    }
    if (table->samples_width > 0) {
        text_grouped(out, summary_whole(row->self), table->samples_width);
    }
    if (row->counted && table->calls_width > 0) {
        summary_calls(out, row->calls, row->incomplete, table->calls_width);
    } else {
        text_spaces(out, table->calls_width);
    }
    if (table->per_call) {
        bool known = row->calls > 0 && !row->incomplete;
        summary_time(out, table->flat, known ? row->self / (double)row->calls : 0);
    }
    text_spaces(out, 2);
    if (table->place_width > 0) {
        describe_place(table, row);
        g_string_append_len(out, table->place->str, (gssize)table->place->len);
        text_spaces(out, table->place_width - MIN(table->place->len, table->place_width - 2));
    }
}

/* Appends the profiler's rows, or all the others. */
static void append_rows(const Table *table, const Selection *selection, bool profiler)
{
    bool titled = !profiler;
    for (guint i = 0; i < selection->ids->len; i++) {
        const FlatRow *row = flat_row(table->flat, selection_id(selection, i));
        if ((row->kind == FLAT_PROFILER) != profiler) {
            continue;
        }
        if (!titled) {
            g_string_append(table->out, "\nThe profiler's own code:\n");
            titled = true;
        }
        append_numbers(table, row, false);
        summary_name(table->out, table->style, table->flat, row, "");
        g_string_append_c(table->out, '\n');
    }
}

void flat_text(GString *out, const TextStyle *style, const Flat *flat, const Selection *selection)
{
    summary_heading(out, style, flat);
    if (selection->ids->len + selection->hidden_rows == 0) {
        return;
    }
    g_autoptr(GString) place = g_string_new(NULL);
    Table table = {.out = out, .style = style, .flat = flat, .place = place};
    lay_out(&table, selection);
    append_titles(&table);
    append_rows(&table, selection, false);
    if (selection->hidden_rows > 0) {
        append_numbers(&table, &(FlatRow){.self = selection->hidden_self}, true);
        summary_hidden(out, style, selection);
    }
    append_rows(&table, selection, true);
}
