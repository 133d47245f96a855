#include "output/gprof_page.h"

#include "model/sort.h"

#include <inttypes.h>

#define MARGIN 16

void gprof_text_executions(GprofPage *page)
{
    const GprofReport *report = page->report;
    gprof_page_begin(page);
    for (guint i = 0; i < report->executions->len; i++) {
        const GprofCount *count = &g_array_index(report->executions, GprofCount, i);
        const ProgramFunction *function = program_function(report->flat->program, count->function);
        text_escaped(page->out,
                     count->place.source != PROGRAM_NONE
                         ? program_source(report->flat->program, count->place.source)->path
                         : "<unknown>");
        g_string_append_printf(page->out, ":%u: (", count->place.line);
        text_escaped(page->out, page->style->mangled ? function->symbol : function->name);
        g_string_append_printf(page->out, ":0x%" PRIx64 ") %" PRIu64 " executions",
                               count->place.address, count->count);
        gprof_page_end_line(page);
    }
}

/* A line ran as often as the busiest block that starts on it. */
static GArray *counts_by_line(const GprofCount *counts, guint count)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SortEntry));
    uint64_t most = 0;
    for (guint i = 0; i < count; i++) {
        most = MAX(most, counts[i].count);
        if (i + 1 == count || counts[i + 1].place.line != counts[i].place.line) {
            g_array_append_val(lines, ((SortEntry){most, counts[i].place.line}));
            most = 0;
        }
    }
    return lines;
}

/* Tabs are how the source is laid out, so they alone stay as they are. */
static void append_code(GString *out, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "\t", -1);
    for (char **part = parts; *part != NULL; part++) {
        g_string_append(out, part != parts ? "\t" : "");
        text_escaped(out, *part);
    }
}

static void append_text(GprofPage *page, const GPtrArray *text, const GArray *lines)
{
    guint next = 0;
    for (guint number = 1; number <= text->len; number++) {
        const SortEntry *line = next < lines->len ? &g_array_index(lines, SortEntry, next) : NULL;
        if (line == NULL || line->index > number) {
            text_spaces(page->out, MARGIN);
        } else if (next++, line->key == 0) {
            text_right(page->out, "##### -> ", MARGIN);
        } else {
            text_integer(page->out, line->key, MARGIN - 4);
            g_string_append(page->out, " -> ");
        }
        append_code(page->out, g_ptr_array_index(text, number - 1));
        gprof_page_end_line(page);
    }
}

static void append_summary(GprofPage *page, GArray *lines)
{
    GString *out = page->out;
    for (guint i = 0; i < lines->len; i++) {
        g_array_index(lines, SortEntry, i).key ^= UINT64_MAX;
    }
    sort_by_key(lines);
    g_string_append_printf(out, "\n\nTop %u Lines:\n\n     Line      Count\n\n",
                           page->style->table_length);
    guint executed = 0;
    uint64_t executions = 0;
    for (guint i = 0; i < lines->len; i++) {
        const SortEntry *line = &g_array_index(lines, SortEntry, i);
        uint64_t count = ~line->key;
        executed += count > 0;
        executions = profile_add(executions, count);
        if (count > 0 && i < page->style->table_length) {
            g_string_append_printf(out, "%9u %10" PRIu64 "\n", line->index, count);
        }
    }
    g_string_append_printf(out,
                           "\nExecution Summary:\n\n"
                           "%9u   Executable lines in this file\n"
                           "%9u   Lines executed\n"
                           "%9.2f   Percent of the file executed\n\n"
                           "%9" PRIu64 "   Total number of line executions\n"
                           "%9.2f   Average executions per line\n",
                           lines->len, executed, 100.0 * executed / lines->len, executions,
                           (double)executions / lines->len);
}

void gprof_text_source(GprofPage *page, const ListingFile *file, const GprofCount *counts,
                       guint count)
{
    g_autoptr(GArray) lines = counts_by_line(counts, count);
    gprof_page_begin(page);
    g_string_append(page->out, "*** File ");
    text_escaped(page->out,
                 program_source(page->report->flat->program, counts->place.source)->path);
    g_string_append(page->out, ":\n");
    append_text(page, file->lines, lines);
    append_summary(page, lines);
}
