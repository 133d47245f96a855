/* The steps of gprof_analyse(), which has built the graph before it calls them. */
#ifndef ANALYSIS_GPROF_PARTS_H
#define ANALYSIS_GPROF_PARTS_H

#include "analysis/gprof.h"
#include "analysis/symspec.h"
#include "model/tree.h"

typedef struct {
    GprofReport *report;
    const GprofRequest *request;
    const uint32_t *owners; /* by row: the row that it was folded into, or itself */
    const uint64_t *calls;  /* by row: counted calls from other functions */
    const Tree *tree;       /* NULL unless the profile has stacks */
} GprofWork;

/* The rows that a list of selectors names; NULL if the list is empty. */
static inline bool *gprof_marks(const GprofWork *work, GprofList list)
{
    return symspec_mark_all(work->report->flat, work->request->selectors[list],
                            work->report->unmatched);
}

void gprof_find_rows(const GprofWork *work);
void gprof_find_counts(const GprofWork *work);
void gprof_find_sites(const GprofWork *work);

/* Comes last, since it may take time out of the rows. */
void gprof_find_entries(const GprofWork *work);

#endif
