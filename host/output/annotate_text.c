#include "output/annotate_text.h"

#include "output/summary.h"

#include <inttypes.h>
#include <string.h>

#define HOT_SHARE 0.1
#define LINE_NUMBER_WIDTH 7
#define INSTRUCTION_WIDTH 34
#define TAB_STOP 4

typedef struct {
    GString *out;
    const TextStyle *style;
    const Program *program;
    double whole; /* the function's samples */
} Page;

static void begin_line(const Page *page, double self)
{
    if (self <= 0) {
        text_spaces(page->out, SUMMARY_SHARE_WIDTH);
        return;
    }
    text_colour(page->out, page->style, self >= HOT_SHARE * page->whole ? TEXT_HOT : TEXT_STRONG);
    summary_share(page->out, self, page->whole);
}

static void end_line(const Page *page)
{
    text_colour(page->out, page->style, TEXT_PLAIN);
    g_string_append_c(page->out, '\n');
}

static void append_file_title(const Page *page, const ListingFile *file)
{
    static const char *const TROUBLES[] = {
        [LISTING_MISSING] =
            "That file cannot be read, so here are its line numbers only. Say where "
            "it is with --source-map FROM=TO.",
        [LISTING_CHANGED] = "That file has changed since the build, so here are its line numbers "
                            "only. Point --source-map FROM=TO at the version that was built.",
        [LISTING_NEWER] = "That file is newer than the build and may have changed, so here are its "
                          "line numbers only. If it has not, add --trust-source.",
    };
    g_string_append_c(page->out, '\n');
    text_colour(page->out, page->style, TEXT_BAR);
    text_fitted(page->out, page->style, file->path, 0);
    end_line(page);
    if (file->state != LISTING_CURRENT) {
        text_paragraph(page->out, page->style, TEXT_WARNING, TROUBLES[file->state]);
    }
}

static char *expand_tabs(const char *text)
{
    GString *expanded = g_string_new(NULL);
    for (; *text != '\0'; text++) {
        if (*text == '\t') {
            text_spaces(expanded, TAB_STOP - expanded->len % TAB_STOP);
        } else {
            g_string_append_c(expanded, *text);
        }
    }
    return g_string_free(expanded, FALSE);
}

static void append_source_line(const Page *page, const ListingLine *line)
{
    const char *text = line->line == 0 ? "(code of no one line)" : listing_text(line);
    begin_line(page, line->self);
    if (line->line != 0) {
        text_integer(page->out, line->line, LINE_NUMBER_WIDTH);
    } else {
        text_spaces(page->out, LINE_NUMBER_WIDTH);
    }
    if (text != NULL && text[0] != '\0') {
        g_autofree char *expanded = expand_tabs(text);
        text_spaces(page->out, 2);
        text_fitted(page->out, page->style, expanded, 0);
    }
    end_line(page);
}

static void append_source(const Page *page, const GArray *lines)
{
    const ListingLine *previous = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const ListingLine *line = &g_array_index(lines, ListingLine, i);
        bool has_text = listing_text(line) != NULL;
        if (previous == NULL || previous->source != line->source) {
            append_file_title(page, line->file);
        } else if (has_text && previous->line != 0 && line->line != previous->line + 1) {
            text_right(page->out, "...\n", SUMMARY_SHARE_WIDTH + LINE_NUMBER_WIDTH + 1);
        }
        if (has_text || line->self > 0) {
            append_source_line(page, line);
        }
        previous = line;
    }
}

static void append_place(const Page *page, const ProgramLine *line, size_t text_length)
{
    g_autofree char *place =
        g_strdup_printf("%s:%u", program_source(page->program, line->source)->name, line->line);
    text_spaces(page->out, INSTRUCTION_WIDTH - MIN(text_length, INSTRUCTION_WIDTH - 2));
    text_colour(page->out, page->style, TEXT_PLAIN);
    text_colour(page->out, page->style, TEXT_FAINT);
    text_fitted(page->out, page->style, place, 0);
}

static void append_instructions(const Page *page, const GArray *instructions)
{
    uint32_t previous = PROGRAM_NONE;
    for (guint i = 0; i < instructions->len; i++) {
        const ListingInstruction *at = &g_array_index(instructions, ListingInstruction, i);
        uint32_t index = program_line_at(page->program, at->start).index;
        const ProgramLine *line = index != PROGRAM_NONE && index != previous
                                      ? &g_array_index(page->program->lines, ProgramLine, index)
                                      : NULL;
        previous = index;
        g_string_append(page->out, i == 0 ? "\n" : "");
        begin_line(page, at->self);
        g_string_append_printf(page->out, "  %8" PRIx64 "  ", at->start);
        text_fitted(page->out, page->style, at->text, line != NULL ? 16 : 0);
        if (line != NULL && line->line != 0) {
            append_place(page, line, strlen(at->text));
        }
        end_line(page);
    }
}

static void append_title(const Page *page, const Flat *flat, const FlatRow *row)
{
    g_autoptr(GString) title = g_string_new(row->label);
    g_string_append(title, ": ");
    summary_figures(title, flat, row);
    text_paragraph(page->out, page->style, TEXT_STRONG, title->str);
    if (row->self > 0) {
        text_paragraph(page->out, page->style, TEXT_FAINT,
                       "Shares below are of this function's own samples.");
    }
}

void annotate_text(GString *out, const TextStyle *style, const Flat *flat,
                   const GPtrArray *listings)
{
    summary_heading(out, style, flat);
    for (guint i = 0; i < listings->len; i++) {
        const Listing *listing = g_ptr_array_index(listings, i);
        const FlatRow *row = flat_row(flat, listing->function);
        Page page = {out, style, flat->program, row->self};
        g_string_append(out, i > 0 ? "\n\n" : "");
        append_title(&page, flat, row);
        if (listing->lines->len == 0) {
            text_paragraph(out, style, TEXT_WARNING, "It has no source lines: compile it with -g.");
        }
        append_source(&page, listing->lines);
        append_instructions(&page, listing->instructions);
    }
}
