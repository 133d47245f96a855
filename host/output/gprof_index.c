#include "output/gprof_page.h"

#include "model/rank.h"

#define COLUMNS 3
#define NUMBER_WIDTH 6

/* Functions by name, and then cycles. */
static GArray *sorted_entries(const GprofReport *report)
{
    guint rows = report->flat->rows->len;
    g_autoptr(GArray) ranks = g_array_sized_new(FALSE, FALSE, sizeof(Rank), rows);
    for (uint32_t id = 0; id < rows; id++) {
        if (report->number[id] != 0) {
            g_array_append_val(ranks, ((Rank){.name = flat_row(report->flat, id)->name, .id = id}));
        }
    }
    GArray *entries = rank_order(ranks);
    for (uint32_t entry = rows; entry < rows + report->graph->cycles->len; entry++) {
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void append_file_of_static(const GprofPage *page, const FlatRow *row)
{
    const Program *program = page->report->flat->program;
    if (row->function == PROGRAM_NONE || !program_function(program, row->function)->local ||
        row->file == NULL || row->label != row->name) {
        return;
    }
    uint32_t source = program_place(program, row->start).source;
    bool by_path = page->style->full_paths && source != PROGRAM_NONE;
    g_string_append(page->out, " (");
    text_escaped(page->out, by_path ? gprof_page_file(page, source) : row->file);
    g_string_append_c(page->out, ')');
}

static void append_entry(const GprofPage *page, uint32_t entry)
{
    const GprofReport *report = page->report;
    unsigned length = 3;
    for (uint32_t rest = report->number[entry]; rest >= 10; rest /= 10) {
        length++;
    }
    text_spaces(page->out, NUMBER_WIDTH - MIN(length, NUMBER_WIDTH - 1));
    gprof_page_number(page, page->out, entry, true);
    g_string_append_c(page->out, ' ');
    if (gprof_entry_cycle(report, entry) != NULL) {
        g_string_append_printf(page->out, "<cycle %u>", entry - report->flat->rows->len + 1);
        return;
    }
    const FlatRow *row = flat_row(report->flat, entry);
    gprof_page_name(page, page->out, entry);
    if (!report->by_line && !page->style->with_files && !page->style->bsd) {
        append_file_of_static(page, row);
    }
}

void gprof_text_index(GprofPage *page)
{
    g_autoptr(GArray) entries = sorted_entries(page->report);
    guint lines = (entries->len + COLUMNS - 1) / COLUMNS;
    size_t column_width = (page->style->width - 1) / COLUMNS + (page->style->bsd ? 0 : 2);
    gprof_page_begin(page);
    g_string_append(page->out, "Index by function name\n\n");
    for (guint line = 0; line < lines; line++) {
        size_t column = page->out->len;
        for (guint i = line; i < entries->len; i += lines, column += column_width) {
            text_spaces(page->out, column - MIN(column, page->out->len));
            append_entry(page, g_array_index(entries, uint32_t, i));
        }
        gprof_page_end_line(page);
    }
}
