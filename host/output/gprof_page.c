#include "output/gprof_page.h"

#include <string.h>

#define DRAIN_BYTES 65536

GprofPage *gprof_page_new(const GprofReport *report, const GprofStyle *style, GprofDrain drain,
                          void *context)
{
    GprofPage page = {.out = g_string_sized_new((gsize)2 * DRAIN_BYTES),
                      .report = report,
                      .style = style,
                      .time = classic_time(report->flat),
                      .drain = drain,
                      .context = context};
    return g_memdup2(&page, sizeof page);
}

void gprof_page_finish(GprofPage *page)
{
    page->drain(page->out, page->context);
    g_string_free(page->out, TRUE);
    g_free(page);
}

void gprof_page_begin(GprofPage *page)
{
    g_string_append(page->out, page->begun ? "\f\n" : "");
    page->begun = true;
}

void gprof_page_end_line(GprofPage *page)
{
    g_string_append_c(page->out, '\n');
    if (page->out->len >= DRAIN_BYTES) {
        page->drain(page->out, page->context);
    }
}

const char *gprof_page_file(const GprofPage *page, uint32_t source)
{
    const ProgramSource *file = program_source(page->report->flat->program, source);
    return page->style->full_paths ? file->path : file->name;
}

static void append_hex(GString *out, uint64_t value)
{
    for (unsigned digit = (g_bit_storage(value) + 3) / 4; digit-- > 0;) {
        g_string_append_c(out, "0123456789abcdef"[value >> 4 * digit & 15]);
    }
}

void gprof_page_name_at(const GprofPage *page, GString *out, uint32_t id, ProgramLine place)
{
    const Program *program = page->report->flat->program;
    const FlatRow *row = flat_row(page->report->flat, id);
    bool is_code = row->function != PROGRAM_NONE;
    bool by_line = page->report->by_line;
    text_escaped(out, is_code && page->style->mangled
                          ? program_function(program, row->function)->symbol
                          : row->name);
    if (place.source == PROGRAM_NONE || !(by_line || page->style->with_files)) {
        text_escaped(out, row->label != row->name ? row->label + strlen(row->name) : "");
        return;
    }
    text_append(out, " (", 2);
    text_escaped(out, gprof_page_file(page, place.source));
    g_string_append_c(out, ':');
    text_integer(out, place.line, 0);
    if (by_line) {
        text_append(out, " @ ", 3);
        append_hex(out, place.address);
    }
    g_string_append_c(out, ')');
}

void gprof_page_name(const GprofPage *page, GString *out, uint32_t id)
{
    gprof_page_name_at(page, out, id, flat_place(page->report->flat, id));
}

void gprof_page_number(const GprofPage *page, GString *out, uint32_t entry, bool linked)
{
    linked = linked && page->report->shown[entry];
    g_string_append_c(out, linked ? '[' : '(');
    text_integer(out, page->report->number[entry], 0);
    g_string_append_c(out, linked ? ']' : ')');
}

void gprof_page_tag(const GprofPage *page, GString *out, uint32_t id, bool linked)
{
    uint32_t cycle = page->report->graph->nodes[id].cycle;
    if (cycle != PROGRAM_NONE) {
        g_string_append(out, " <cycle ");
        text_integer(out, cycle + 1, 0);
        g_string_append_c(out, '>');
    }
    if (page->report->number != NULL && page->report->number[id] != 0) {
        g_string_append_c(out, ' ');
        gprof_page_number(page, out, id, linked);
    }
}

void gprof_page_granularity(GprofPage *page, double total, const char *no_time)
{
    GString *out = page->out;
    g_string_append_printf(out, "\ngranularity: each sample hit covers %u byte(s)",
                           page->report->bucket_bytes);
    if (total > 0) {
        g_string_append_printf(out, " for %.2f%% of", 100 / total);
        classic_time_append(out, &page->time, total, 0);
    }
    g_string_append_c(out, ' ');
    text_escaped(out, total > 0 ? page->time.unit : no_time);
    g_string_append(out, "\n\n");
}
