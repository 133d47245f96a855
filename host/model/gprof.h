/* What gprof's layout shows, ready to print. Time is in samples. */
#ifndef MODEL_GPROF_H
#define MODEL_GPROF_H

#include "model/report.h"

/* A line of the flat profile: a function, or one of its source lines. */
typedef struct {
    uint32_t id;      /* the function's row in GprofReport.flat; PROGRAM_NONE for other rows */
    const char *name; /* what to call a row that has no id */
    ProgramLine place;
    double self;
    uint64_t calls; /* by line, on the function's first line only */
    double self_per_call;
    double total_per_call;
} GprofRow;

/* The calls along an arc that were made from one source line. */
typedef struct {
    uint64_t arc; /* in Graph.arcs */
    ProgramLine place;
    uint64_t calls;
} GprofSite;

/* How often a function was entered, or a basic block ran. */
typedef struct {
    ProgramLine place;
    uint64_t count;
    uint32_t function;
} GprofCount;

/* Functions and cycles each have an entry in the call graph. A function's is known by its row's
 * id, and cycle N's by the number of rows plus N. */
typedef struct {
    Flat *flat;
    Flat *lines; /* owns the names of rows by line; may be NULL */
    bool by_line;
    Graph *graph;
    uint32_t bucket_bytes;

    GArray *rows; /* GprofRow, most time first */
    double flat_total;

    /* These three are NULL unless the call graph was asked for. */
    GArray *order;    /* uint32_t: the entries that have a number, most time first */
    uint32_t *number; /* by entry: its place in `order`, from 1; else 0 */
    bool *shown;      /* by entry */
    double graph_total;
    /* By arc; NULL unless some arcs carry no time. The calls of an arc that was cut to break a
     * cycle, and whether an arc closes a loop that is not shown as a cycle. */
    uint64_t *cut_calls;
    bool *loops;
    GArray *cuts;  /* GraphArc */
    GArray *sites; /* GprofSite, by arc; filled by line only */

    GArray *annotations; /* GprofCount, by source file and line */
    GArray *executions;  /* likewise */

    GPtrArray *unmatched; /* the selectors that name nothing */
} GprofReport;

GprofReport *gprof_report_new(void);
void gprof_report_free(GprofReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GprofReport, gprof_report_free)

/* The entry's cycle, if the entry is that of a whole cycle; else NULL. */
static inline const GraphCycle *gprof_entry_cycle(const GprofReport *report, uint32_t entry)
{
    guint rows = report->flat->rows->len;
    return entry >= rows ? graph_cycle(report->graph, entry - rows) : NULL;
}

#endif
