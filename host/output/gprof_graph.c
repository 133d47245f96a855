#include "output/gprof_page.h"

#include <inttypes.h>
#include <stdlib.h>

#define TIME_WIDTH 7
#define BSD_CHILDREN_WIDTH 11
#define COUNT_WIDTH 7
#define LEFT_MARGIN 12 /* the columns of an entry's number and percentage */

/* It has no line of dashes and none that starts with "[", which would read as an entry. */
static const char LEGEND[] =
    "\n"
    " Each entry is about the function on the line that starts with a number. Its callers\n"
    " are above that line and its callees below. Entries with most time come first.\n"
    "\n"
    " On the function's own line:\n"
    "   % time    its share of the total, with what it called.\n"
    "   self      the time spent in the function itself.\n"
    "   children  the time that its callees spent on its behalf.\n"
    "   called    calls from other functions, then + calls from itself.\n"
    "\n"
    " On a caller's or a callee's line, self and children are the part of the callee's time\n"
    " that is charged to the caller. N/M says that N of its M calls came that way. Time is\n";
static const char ESTIMATED[] =
    " shared out by calls, so it is an estimate wherever calls differ in cost.\n";
static const char MEASURED[] =
    " measured, from sampled call stacks. N is 0 where calls were not counted.\n";
static const char LEGEND_END[] =
    "\n"
    " Functions that call each other form a cycle, which has an entry that lists them. Time\n"
    " passes from the cycle as a whole to its callers; calls inside it show a count alone.\n"
    "\n"
    " A number in () has no entry. <spontaneous> means that no caller was counted.\n"
    " The profiler's own time is left out.\n";

typedef struct {
    GprofPage *page;
    const Graph *graph;
    unsigned self_width;
    unsigned children_width;
    /* A name is printed once for each of its arcs, so each is put together just once. */
    GString *names;
    size_t *name_starts; /* by row, and one more */
    guint *first_sites;  /* by arc, and one more; NULL unless the report is by line */
    GArray *neighbours;  /* Neighbour */
} Printer;

/* One line above or below an entry's own. */
typedef struct {
    int rank; /* 0 for recursion, 1 within a cycle, 2 for arcs that carry time */
    double time;
    uint64_t calls;
    uint32_t index; /* of the arc, or of a cycle's member */
} Neighbour;

static int compare_neighbours(const void *left, const void *right)
{
    const Neighbour *a = left;
    const Neighbour *b = right;
    if (a->rank != b->rank) {
        return a->rank - b->rank;
    }
    if (a->time != b->time) {
        return a->time < b->time ? -1 : 1;
    }
    if (a->calls != b->calls) {
        return a->calls < b->calls ? -1 : 1;
    }
    return a->index < b->index ? 1 : -1;
}

static Neighbour *make_room(Printer *printer, uint32_t count)
{
    if (printer->neighbours->len < count) {
        g_array_set_size(printer->neighbours, count);
    }
    return (Neighbour *)(void *)printer->neighbours->data;
}

static uint64_t cut_calls(const Printer *printer, uint32_t index)
{
    const uint64_t *calls = printer->page->report->cut_calls;
    return calls != NULL ? calls[index] : 0;
}

static Neighbour neighbour_of(const Printer *printer, uint32_t index)
{
    const GraphArc *arc = graph_arc(printer->graph, index);
    bool timeless = graph_is_recursive(printer->graph, arc) || cut_calls(printer, index) > 0;
    return (Neighbour){.rank = arc->caller == arc->callee ? 0
                               : timeless                 ? 1
                                                          : 2,
                       .time = arc->self + arc->children,
                       .calls = arc->calls + cut_calls(printer, index),
                       .index = index};
}

static void append_times(const Printer *printer, double self, double children)
{
    GprofPage *page = printer->page;
    classic_time_append(page->out, &page->time, self, printer->self_width);
    classic_time_append(page->out, &page->time, children, printer->children_width);
}

/* "N", then `joint` and `second` if there is a joint, in fixed columns, and `indent` spaces. */
static void append_counts(GString *out, uint64_t first, char joint, uint64_t second,
                          unsigned indent)
{
    g_string_append_c(out, ' ');
    text_integer(out, first, COUNT_WIDTH);
    size_t end = out->len + 1 + COUNT_WIDTH;
    if (joint != '\0') {
        g_string_append_c(out, joint);
        text_integer(out, second, 0);
    }
    text_spaces(out, end - MIN(end, out->len) + indent);
}

static void append_blanks(const Printer *printer, unsigned more)
{
    text_spaces(printer->page->out,
                LEFT_MARGIN + 2 + printer->self_width + printer->children_width + more);
}

static void end_with_name(const Printer *printer, uint32_t id)
{
    size_t start = printer->name_starts[id];
    text_append(printer->page->out, printer->names->str + start,
                printer->name_starts[id + 1] - start);
    gprof_page_end_line(printer->page);
}

static void end_with_place(const Printer *printer, uint32_t id, ProgramLine place, bool linked)
{
    GprofPage *page = printer->page;
    gprof_page_name_at(page, page->out, id, place);
    gprof_page_tag(page, page->out, id, linked);
    gprof_page_end_line(page);
}

/* The figures for `calls` of those along an arc. */
static void append_arc(const Printer *printer, const Neighbour *neighbour, uint64_t calls)
{
    GString *out = printer->page->out;
    const Graph *graph = printer->graph;
    const GraphArc *arc = graph_arc(graph, neighbour->index);
    if (neighbour->rank < 2) {
        append_blanks(printer, 0);
        append_counts(out, calls, '\0', 0, 5);
        return;
    }
    const GraphNode *callee = &graph->nodes[arc->callee];
    double part = calls < arc->calls ? (double)calls / (double)arc->calls : 1;
    text_spaces(out, LEFT_MARGIN);
    append_times(printer, arc->self * part, arc->children * part);
    append_counts(out, calls, '/',
                  callee->cycle != PROGRAM_NONE ? graph_cycle(graph, callee->cycle)->calls
                                                : callee->calls,
                  5);
}

static void append_caller(const Printer *printer, const Neighbour *neighbour)
{
    uint32_t caller = graph_arc(printer->graph, neighbour->index)->caller;
    uint64_t left = neighbour->calls;
    guint end = printer->first_sites != NULL ? printer->first_sites[neighbour->index + 1] : 0;
    for (guint i = end > 0 ? printer->first_sites[neighbour->index] : 0; i < end && left > 0; i++) {
        const GprofSite *site = &g_array_index(printer->page->report->sites, GprofSite, i);
        uint64_t calls = MIN(site->calls, left);
        append_arc(printer, neighbour, calls);
        end_with_place(printer, caller, site->place, true);
        left -= calls;
    }
    if (left > 0 || neighbour->calls == 0) {
        append_arc(printer, neighbour, left);
        end_with_name(printer, caller);
    }
}

static void append_callers(Printer *printer, const GraphNode *node)
{
    if (node->caller_count == 0) {
        append_blanks(printer, 2 * (1 + COUNT_WIDTH) + 5);
        g_string_append(printer->page->out, "<spontaneous>\n");
        return;
    }
    Neighbour *callers = make_room(printer, node->caller_count);
    for (uint32_t i = 0; i < node->caller_count; i++) {
        callers[i] = neighbour_of(printer, printer->graph->callers[node->first_caller + i]);
        if (printer->first_sites != NULL) {
            __builtin_prefetch(&g_array_index(printer->page->report->sites, GprofSite,
                                              printer->first_sites[callers[i].index]));
        }
    }
    qsort(callers, node->caller_count, sizeof *callers, compare_neighbours);
    for (uint32_t i = 0; i < node->caller_count; i++) {
        append_caller(printer, &callers[i]);
    }
}

static void append_callees(Printer *printer, const GraphNode *node)
{
    if (node->callee_count == 0) {
        return;
    }
    const bool *loops = printer->page->report->loops;
    Neighbour *callees = make_room(printer, node->callee_count);
    for (uint32_t i = 0; i < node->callee_count; i++) {
        callees[i] = neighbour_of(printer, node->first_callee + i);
    }
    qsort(callees, node->callee_count, sizeof *callees, compare_neighbours);
    for (uint32_t i = node->callee_count; i-- > 0;) {
        uint32_t callee = graph_arc(printer->graph, callees[i].index)->callee;
        append_arc(printer, &callees[i], callees[i].calls);
        /* gprof2dot follows each [N], and would go round such a loop for ever. */
        if (loops != NULL && loops[callees[i].index]) {
            end_with_place(printer, callee, flat_place(printer->graph->flat, callee), false);
        } else {
            end_with_name(printer, callee);
        }
    }
}

static void append_own_figures(const Printer *printer, uint32_t entry, double self, double children)
{
    GprofPage *page = printer->page;
    double total = page->report->graph_total;
    size_t start = page->out->len;
    gprof_page_number(page, page->out, entry, true);
    text_spaces(page->out, 7 - MIN(page->out->len - start, 6));
    text_fixed(page->out, total > 0 ? 100 * (self + children) / total : 0, 1, 5);
    append_times(printer, self, children);
}

static void append_calls(GString *out, uint64_t calls, uint64_t recursive, unsigned indent)
{
    append_counts(out, calls, recursive > 0 ? '+' : '\0', recursive, indent);
}

static void append_function(Printer *printer, uint32_t id)
{
    const GraphNode *node = &printer->graph->nodes[id];
    append_callers(printer, node);
    append_own_figures(printer, id, flat_row(printer->graph->flat, id)->self, node->children);
    if (node->calls > 0 || node->self_calls > 0) {
        append_calls(printer->page->out, node->calls, node->self_calls, 1);
    } else {
        text_spaces(printer->page->out, 2 * (1 + COUNT_WIDTH) + 1);
    }
    end_with_name(printer, id);
    append_callees(printer, node);
}

static void append_cycle(Printer *printer, uint32_t entry, const GraphCycle *cycle)
{
    GprofPage *page = printer->page;
    const Graph *graph = printer->graph;
    append_own_figures(printer, entry, cycle->self, cycle->children);
    append_calls(page->out, cycle->calls, cycle->internal_calls, 1);
    g_string_append_printf(page->out, "<cycle %u as a whole> [%u]\n",
                           entry - graph->flat->rows->len + 1, page->report->number[entry]);
    Neighbour *members = make_room(printer, cycle->member_count);
    for (uint32_t i = 0; i < cycle->member_count; i++) {
        uint32_t id = graph->members[cycle->first_member + i];
        const GraphNode *node = &graph->nodes[id];
        members[i] = (Neighbour){0, graph_total(graph, id), node->calls + node->self_calls, id};
    }
    qsort(members, cycle->member_count, sizeof *members, compare_neighbours);
    for (uint32_t i = cycle->member_count; i-- > 0;) {
        uint32_t id = members[i].index;
        text_spaces(page->out, LEFT_MARGIN);
        append_times(printer, flat_row(graph->flat, id)->self, graph->nodes[id].children);
        append_calls(page->out, graph->nodes[id].calls, graph->nodes[id].self_calls, 5);
        end_with_name(printer, id);
    }
}

static void append_heading(const Printer *printer)
{
    GprofPage *page = printer->page;
    int self = (int)printer->self_width;
    int children = (int)printer->children_width;
    if (!page->style->bsd) {
        g_string_append(page->out, page->style->brief
                                       ? "\t\t\tCall graph\n\n"
                                       : "\t\t     Call graph (explanation follows)\n\n");
    }
    gprof_page_granularity(page, page->report->graph_total, "no time propagated");
    if (!page->style->bsd) {
        g_string_append_printf(page->out, "index %% time %*s %*s    called     name\n", self,
                               "self", children + 2, "children");
        return;
    }
    append_blanks(printer, 2);
    g_string_append_printf(page->out,
                           "called/total       parents \n"
                           "index  %%time %*s %*s  called+self    name    \tindex\n",
                           self, "self", children, "descendents");
    append_blanks(printer, 2);
    g_string_append(page->out, "called/total       children\n\n");
}

static void prepare_names(Printer *printer)
{
    const GprofPage *page = printer->page;
    const Flat *flat = printer->graph->flat;
    for (uint32_t id = 0; id < flat->rows->len; id++) {
        if (page->report->number[id] != 0) {
            gprof_page_name(page, printer->names, id);
            gprof_page_tag(page, printer->names, id, true);
        }
        printer->name_starts[id + 1] = printer->names->len;
    }
}

static guint *index_sites(const GprofReport *report)
{
    guint arcs = report->graph->arcs->len;
    guint *first = g_new0(guint, arcs + 1);
    for (guint arc = 0, site = 0; arc <= arcs; arc++) {
        while (site < report->sites->len &&
               g_array_index(report->sites, GprofSite, site).arc < arc) {
            site++;
        }
        first[arc] = site;
    }
    return first;
}

void gprof_text_graph(GprofPage *page)
{
    const GprofReport *report = page->report;
    bool bsd = page->style->bsd;
    g_autoptr(GString) names = g_string_new(NULL);
    size_t *name_starts = g_new0(size_t, report->flat->rows->len + 1);
    guint *first_sites = report->by_line ? index_sites(report) : NULL;
    g_autoptr(GArray) neighbours = g_array_new(FALSE, FALSE, sizeof(Neighbour));
    Printer printer = {.page = page,
                       .graph = report->graph,
                       .self_width = MAX(page->time.digits, TIME_WIDTH),
                       .children_width =
                           MAX(page->time.digits, bsd ? BSD_CHILDREN_WIDTH : TIME_WIDTH),
                       .names = names,
                       .name_starts = name_starts,
                       .first_sites = first_sites,
                       .neighbours = neighbours};
    prepare_names(&printer);
    gprof_page_begin(page);
    append_heading(&printer);
    for (guint i = 0; i < report->order->len; i++) {
        uint32_t entry = g_array_index(report->order, uint32_t, i);
        graph_prefetch(report->graph, report->order, i);
        if (!report->shown[entry]) {
            continue;
        }
        if (gprof_entry_cycle(report, entry) != NULL) {
            append_cycle(&printer, entry, gprof_entry_cycle(report, entry));
        } else {
            append_function(&printer, entry);
        }
        g_string_append(page->out, bsd ? "\n-----------------------------------------------\n\n"
                                       : "-----------------------------------------------\n");
    }
    if (!page->style->brief) {
        g_string_append_printf(page->out, "%s%s%s", LEGEND,
                               graph_is_measured(report->graph) ? MEASURED : ESTIMATED, LEGEND_END);
    }
    g_free(name_starts);
    g_free(first_sites);
}

void gprof_text_cuts(GprofPage *page, uint32_t cycle_limit)
{
    const GprofReport *report = page->report;
    g_string_append_printf(page->out,
                           report->cuts->len > 0
                               ? "These arcs were deleted from the propagation of time, to break "
                                 "cycles of %u or more members:\n"
                               : "No cycle has %u or more members.\n",
                           cycle_limit);
    for (guint i = 0; i < report->cuts->len; i++) {
        const GraphArc *arc = &g_array_index(report->cuts, GraphArc, i);
        g_string_append_c(page->out, '\t');
        gprof_page_name(page, page->out, arc->caller);
        g_string_append(page->out, " to ");
        gprof_page_name(page, page->out, arc->callee);
        g_string_append_printf(page->out, " with %" PRIu64 " calls", arc->calls);
        gprof_page_end_line(page);
    }
}
