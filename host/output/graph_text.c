#include "output/graph_text.h"

#include "output/summary.h"

#include <stdlib.h>

#define FITTING_NEIGHBOURS 8 /* of each sort, when the report is cut to fit a terminal */

typedef struct {
    GString *out;
    const TextStyle *style;
    const Graph *graph;
    const Flat *flat;
    const Selection *selection;
    unsigned calls_width;
    GArray *lines; /* Line: the neighbours being gathered */
} Page;

typedef struct {
    double time;
    double self;
    double error; /* of `time`; 0 if there is none to show */
    uint64_t calls;
    uint32_t id;
    bool has_time;
    bool has_self;
    bool has_calls;
    bool lower_bound;
    const char *note;
} Line;

static void append_share(const Page *page, bool shown, double samples)
{
    if (shown && page->flat->samples > 0) {
        summary_share(page->out, samples, (double)page->flat->samples);
    } else {
        text_spaces(page->out, SUMMARY_SHARE_WIDTH);
    }
}

static void append_numbers(const Page *page, const Line *line, const char *marker)
{
    append_share(page, line->has_time, line->time);
    if (graph_is_measured(page->graph)) {
        /* With no colour of its own, which would end that of the line. */
        summary_error_column(page->out, &(TextStyle){0}, page->flat, line->error);
    }
    append_share(page, line->has_self, line->self);
    summary_time(page->out, page->flat, line->has_time ? line->time : 0);
    if (line->has_calls && page->calls_width > 0) {
        summary_calls(page->out, line->calls, line->lower_bound, page->calls_width);
    } else {
        text_spaces(page->out, page->calls_width);
    }
    text_right(page->out, marker, 0);
}

static void append_line(const Page *page, const Line *line, const char *marker)
{
    char cycle_note[sizeof " (cycle 4294967295)"];
    const char *note = line->note != NULL ? line->note : "";
    uint32_t cycle = page->graph->nodes[line->id].cycle;
    if (line->note == NULL && cycle != PROGRAM_NONE) {
        g_snprintf(cycle_note, sizeof cycle_note, " (cycle %u)", cycle + 1);
        note = cycle_note;
    }
    append_numbers(page, line, marker);
    summary_name(page->out, page->style, page->flat, flat_row(page->flat, line->id), note);
}

static Line function_line(const Page *page, uint32_t id)
{
    const FlatRow *row = flat_row(page->flat, id);
    return (Line){.time = graph_total(page->graph, id),
                  .self = row->self,
                  .error = graph_is_measured(page->graph) ? graph_error(page->graph, id) : 0,
                  .calls = row->calls,
                  .id = id,
                  .has_time = true,
                  .has_self = true,
                  .has_calls = row->counted,
                  .lower_bound = row->incomplete,
                  .note = row->kind == FLAT_PROFILER ? " (profiler)" : NULL};
}

static void gather_arc(const Page *page, const GraphArc *arc, uint32_t neighbour)
{
    const FlatRow *callee = flat_row(page->flat, arc->callee);
    Line line = {.time = arc->self + arc->children,
                 .calls = arc->calls,
                 .id = neighbour,
                 .has_calls = arc->evidence < GRAPH_SAMPLED,
                 .lower_bound = callee->incomplete || arc->evidence == GRAPH_INFERRED};
    if (arc->evidence == GRAPH_STATIC) {
        line.note = " (in the code)";
    } else if (arc->caller == arc->callee) {
        line.note = " (recursion)";
    } else if (flat_row(page->flat, neighbour)->kind == FLAT_PROFILER) {
        line.note = " (profiler)";
    }
    line.has_time = arc->evidence != GRAPH_STATIC && callee->kind != FLAT_PROFILER &&
                    !graph_is_recursive(page->graph, arc);
    g_array_append_val(page->lines, line);
}

static int compare_lines(const void *left, const void *right)
{
    const Line *a = left;
    const Line *b = right;
    if (a->time != b->time) {
        return a->time < b->time ? 1 : -1;
    }
    if (a->calls != b->calls) {
        return a->calls < b->calls ? 1 : -1;
    }
    return (a->id > b->id) - (a->id < b->id);
}

/* Appends the gathered lines, most time first, with one line for those that are left out. */
static void append_gathered(const Page *page, const char *marker)
{
    if (page->lines->len > 1) {
        qsort(page->lines->data, page->lines->len, sizeof(Line), compare_lines);
    }
    guint room = page->selection->cut_to_fit ? FITTING_NEIGHBOURS : page->lines->len;
    Selection rest = {.cut_to_fit = page->selection->cut_to_fit};
    Line remainder = {0};
    for (guint i = 0; i < page->lines->len; i++) {
        const Line *line = &g_array_index(page->lines, Line, i);
        if (room > 0 && !page->selection->ignored[line->id]) {
            room--;
            append_line(page, line, marker);
            g_string_append_c(page->out, '\n');
        } else {
            rest.hidden_rows++;
            remainder.time += line->time;
            remainder.has_time |= line->has_time;
        }
    }
    if (rest.hidden_rows > 0) {
        append_numbers(page, &remainder, marker);
        summary_hidden(page->out, page->style, &rest);
    }
    g_array_set_size(page->lines, 0);
}

static void gather_callers(const Page *page, uint32_t id, bool within_cycle)
{
    const GraphNode *node = &page->graph->nodes[id];
    for (uint32_t i = 0; i < node->caller_count; i++) {
        const GraphArc *arc = graph_arc(page->graph, page->graph->callers[node->first_caller + i]);
        if (within_cycle ? arc->caller != id : !graph_is_recursive(page->graph, arc)) {
            gather_arc(page, arc, arc->caller);
        }
    }
}

static void end_entry_line(const Page *page)
{
    text_colour(page->out, page->style, TEXT_PLAIN);
    g_string_append_c(page->out, '\n');
}

static void append_function(const Page *page, uint32_t id)
{
    Line line = function_line(page, id);
    g_string_append_c(page->out, '\n');
    text_colour(page->out, page->style, TEXT_STRONG);
    append_line(page, &line, "  ");
    end_entry_line(page);

    gather_callers(page, id, true);
    append_gathered(page, "    <- ");
    const GraphNode *node = &page->graph->nodes[id];
    for (uint32_t i = 0; i < node->callee_count; i++) {
        const GraphArc *arc = graph_arc(page->graph, node->first_callee + i);
        gather_arc(page, arc, arc->callee);
    }
    append_gathered(page, "    -> ");
}

static void append_cycle(const Page *page, uint32_t index)
{
    const GraphCycle *cycle = graph_cycle(page->graph, index);
    const uint32_t *members = page->graph->members + cycle->first_member;
    Line whole = {.time = cycle->self + cycle->children,
                  .self = cycle->self,
                  .calls = cycle->calls,
                  .has_time = true,
                  .has_self = true,
                  .has_calls = true};
    for (uint32_t i = 0; i < cycle->member_count; i++) {
        whole.lower_bound |= flat_row(page->flat, members[i])->incomplete;
        gather_callers(page, members[i], false);
    }
    g_string_append_c(page->out, '\n');
    text_colour(page->out, page->style, TEXT_STRONG);
    append_numbers(page, &whole, "  ");
    g_string_append_printf(page->out, "<cycle %u> of %u functions", index + 1, cycle->member_count);
    end_entry_line(page);

    append_gathered(page, "    <- ");
    for (uint32_t i = 0; i < cycle->member_count; i++) {
        Line member = function_line(page, members[i]);
        member.note = "";
        g_array_append_val(page->lines, member);
    }
    append_gathered(page, "     = ");
}

/* A cycle takes its place by time among the functions, if any of its members is shown. */
static void append_entries(const Page *page)
{
    const Graph *graph = page->graph;
    bool *wanted = g_new0(bool, graph->cycles->len + 1);
    for (guint i = 0; i < page->selection->ids->len; i++) {
        wanted[MIN(graph->nodes[selection_id(page->selection, i)].cycle, graph->cycles->len)] =
            true;
    }
    uint32_t next = 0;
    for (guint i = 0; i < page->selection->ids->len; i++) {
        uint32_t id = selection_id(page->selection, i);
        graph_prefetch(graph, page->selection->ids, i);
        for (; next < graph->cycles->len; next++) {
            const GraphCycle *cycle = graph_cycle(graph, next);
            uint32_t own = graph->nodes[id].cycle;
            if (cycle->self + cycle->children <= graph_total(graph, id) &&
                (own == PROGRAM_NONE || own < next)) {
                break;
            }
            if (wanted[next]) {
                append_cycle(page, next);
            }
        }
        append_function(page, id);
    }
    g_free(wanted);
}

static void append_titles(const Page *page)
{
    bool measured = graph_is_measured(page->graph);
    if (measured) {
        summary_stacks(page->out, page->style, page->flat);
    } else if (page->flat->profile->counts_calls) {
        text_paragraph(page->out, page->style, TEXT_FAINT,
                       "Totals are estimates: a function's time is shared among its callers by "
                       "their calls.");
    }
    text_colour(page->out, page->style, TEXT_STRONG);
    text_right(page->out, "total", SUMMARY_SHARE_WIDTH);
    text_right(page->out, measured ? "+/-" : "", measured ? SUMMARY_ERROR_WIDTH : 0);
    text_right(page->out, "self", SUMMARY_SHARE_WIDTH);
    text_right(page->out, summary_time_title(page->flat), SUMMARY_TIME_WIDTH);
    text_right(page->out, page->calls_width > 0 ? "calls" : "", page->calls_width);
    text_fitted(page->out, page->style, "  function, <- caller, -> callee", 0);
    end_entry_line(page);
}

void graph_text(GString *out, const TextStyle *style, const Graph *graph,
                const Selection *selection)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    bool uncounted = graph_is_measured(graph) && !graph->flat->profile->counts_calls;
    Page page = {.out = out,
                 .style = style,
                 .graph = graph,
                 .flat = graph->flat,
                 .selection = selection,
                 .calls_width = uncounted ? 0 : summary_calls_width(graph->flat),
                 .lines = lines};
    summary_heading(out, style, graph->flat);
    append_titles(&page);
    append_entries(&page);
    if (selection->hidden_rows > 0) {
        g_string_append_c(out, '\n');
        append_numbers(&page, &(Line){.self = selection->hidden_self, .has_self = true}, "  ");
        summary_hidden(out, style, selection);
    }
}
