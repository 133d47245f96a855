/* Applies gprof's options to the flat profile and the call graph, and puts them in its order. */
#ifndef ANALYSIS_GPROF_H
#define ANALYSIS_GPROF_H

#include "model/gprof.h"

typedef enum {
    GPROF_FLAT = 1 << 0,
    GPROF_GRAPH = 1 << 1,
    GPROF_ANNOTATIONS = 1 << 2,
    GPROF_EXECUTIONS = 1 << 3,
} GprofSections;

typedef enum {
    GPROF_FLAT_ONLY,
    GPROF_FLAT_NOT,
    GPROF_GRAPH_ONLY,      /* and what they call */
    GPROF_GRAPH_NOT,       /* just those */
    GPROF_GRAPH_NOT_BELOW, /* and what only they call */
    GPROF_TIME_ONLY,
    GPROF_TIME_NOT,
    GPROF_ANNOTATIONS_ONLY,
    GPROF_ANNOTATIONS_NOT,
    GPROF_EXECUTIONS_ONLY,
    GPROF_EXECUTIONS_NOT,
    GPROF_ARC_CALLERS, /* of the arcs to delete, in step with the next list */
    GPROF_ARC_CALLEES,
    GPROF_LISTS
} GprofList;

typedef struct {
    GprofSections sections;
    GPtrArray *selectors[GPROF_LISTS]; /* each NULL, or as symspec_mark() takes them */
    bool fold_statics;
    bool fold_dotted;
    bool static_calls;
    bool by_line;
    bool unused_too;
    unsigned cycle_limit; /* break cycles of this many members or more; 0 for none */
    unsigned least_executions;
} GprofRequest;

ProgramDetails gprof_details(const GprofRequest *request);

/* `program` and `profile` must outlive the result. */
GprofReport *gprof_analyse(const Program *program, const Profile *profile,
                           const GprofRequest *request);

#endif
