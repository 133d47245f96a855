/* What analysis finds and output shows. Time is in samples; multiply by Flat.period. */
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include "model/profile.h"
#include "model/program.h"

typedef enum {
    FLAT_BY_FUNCTION,
    FLAT_BY_LINE,
    FLAT_BY_FILE,
    FLAT_BY_ADDRESS,
} FlatGrain;

const char *flat_grain_name(FlatGrain grain);

typedef enum {
    FLAT_FUNCTION,       /* the program's code, at any grain */
    FLAT_INLINED,        /* the same, where it belongs to an inlined function */
    FLAT_PROFILER,       /* libfwprof's code */
    FLAT_UNKNOWN,        /* addresses that no function covers */
    FLAT_BLOCKED,        /* time that the sampler could not interrupt */
    FLAT_OTHER_STATE,    /* the other TrustZone security state */
    FLAT_INTERRUPT,      /* has no samples: the caller of handlers */
    FLAT_UNKNOWN_CALLER, /* has no samples: the caller where none is known */
    FLAT_CUT,            /* has no samples: the caller of stacks that lack their outer frames */
} FlatKind;

typedef struct {
    double self;
    double table_variance; /* what a full sample table adds to that of `self`, beyond its least */
    uint64_t calls;        /* recursive ones too */
    uint64_t start;        /* the function's extent, or else the range that was sampled */
    uint64_t end;
    const char *name;  /* of the function, inlined function or file; or describes the row */
    const char *label; /* `name`, told apart from others like it */
    const char *file;  /* without folders; may be NULL */
    uint32_t function; /* in the program; PROGRAM_NONE if the row is not within one */
    uint32_t source;   /* in the program, for rows by line, file and address; or PROGRAM_NONE */
    uint32_t line;     /* 0 if there is none */
    FlatKind kind;
    bool counted;    /* `calls` is known, even if it is 0 */
    bool incomplete; /* `calls` is a lower bound */
} FlatRow;

typedef struct {
    const Program *program;
    const Profile *profile;
    FlatGrain grain;
    GArray *rows;         /* FlatRow; an index here is a row's id */
    uint64_t samples;     /* what the rows' `self` adds up to */
    double period;        /* the seconds, or other dimension, of one sample; 0 if unknown */
    double profiler;      /* the samples in FLAT_PROFILER rows */
    uint64_t stray_calls; /* calls to addresses that no function covers */
    /* From flat_by_function(): the rows of the callers that are not code. */
    uint32_t interrupt;
    uint32_t unknown_caller;
    uint32_t cut; /* PROGRAM_NONE unless the profile has stacks */
    GStringChunk *strings;
} Flat;

Flat *flat_new(const Program *program, const Profile *profile, FlatGrain grain);
void flat_free(Flat *flat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flat, flat_free)

static inline FlatRow *flat_row(const Flat *flat, uint32_t id)
{
    return &g_array_index(flat->rows, FlatRow, id);
}

/* Where a row's code starts, in the source too if that is known. */
ProgramLine flat_place(const Flat *flat, uint32_t id);

/* Half the width of the 95% interval around the row's `self`. */
double flat_error(const Flat *flat, const FlatRow *row);

/* The same around `samples` that stacks measured, to which a full tree added `variance`. */
double flat_error_of_stacks(const Flat *flat, double samples, double variance);

/* How sure an arc is, surest first. */
typedef enum {
    GRAPH_COUNTED,
    /* The callee has no hook, but made a tail call to a function that has: `calls` counts those. */
    GRAPH_INFERRED,
    GRAPH_SAMPLED, /* on a stack, and never counted: `calls` is 0 */
    GRAPH_STATIC,  /* in the machine code, and never counted: `calls` is 0 */
} GraphEvidence;

typedef struct {
    uint32_t caller; /* ids of rows */
    uint32_t callee;
    uint64_t calls;
    /* The caller's part of the time of the callee, or of its whole cycle. 0 inside a cycle. */
    double self;
    double children;
    GraphEvidence evidence;
} GraphArc;

typedef struct {
    double children;     /* time passed up by callees outside its cycle */
    uint64_t calls;      /* from other functions, in its cycle or not */
    uint64_t self_calls; /* from itself */
    uint32_t cycle;      /* in Graph.cycles, or PROGRAM_NONE */
    /* Its callees are arcs[first_callee] onwards, and its callers arcs[callers[first_caller]]. */
    uint32_t first_callee;
    uint32_t callee_count;
    uint32_t first_caller;
    uint32_t caller_count;
} GraphNode;

/* Two or more functions that can all reach each other. */
typedef struct {
    double self;
    double children;
    uint64_t calls;          /* from outside */
    uint64_t internal_calls; /* between different members */
    uint32_t first_member;   /* in Graph.members */
    uint32_t member_count;
} GraphCycle;

typedef struct {
    const Flat *flat;
    GraphNode *nodes;  /* one for each row of `flat` */
    GArray *arcs;      /* GraphArc, one a pair, by caller and then callee */
    uint32_t *callers; /* indices into `arcs`, by callee */
    GArray *cycles;    /* GraphCycle, most time first */
    uint32_t *members; /* every row's id: callees before callers, and a cycle's members together */
    /* By row: what a full tree of stacks adds to the variance of `children`. NULL unless stacks
     * measured the times. */
    double *variances;
} Graph;

void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

static inline GraphArc *graph_arc(const Graph *graph, uint32_t index)
{
    return &g_array_index(graph->arcs, GraphArc, index);
}

static inline GraphCycle *graph_cycle(const Graph *graph, uint32_t index)
{
    return &g_array_index(graph->cycles, GraphCycle, index);
}

/* A row's own time and that of its callees. */
static inline double graph_total(const Graph *graph, uint32_t id)
{
    return flat_row(graph->flat, id)->self + graph->nodes[id].children;
}

static inline bool graph_is_measured(const Graph *graph)
{
    return graph->variances != NULL;
}

/* Half the width of the 95% interval around a row's measured total. */
double graph_error(const Graph *graph, uint32_t id);

/* Whether an arc is recursion, direct or within a cycle, and so carries no time. */
static inline bool graph_is_recursive(const Graph *graph, const GraphArc *arc)
{
    uint32_t cycle = graph->nodes[arc->caller].cycle;
    return arc->caller == arc->callee ||
           (cycle != PROGRAM_NONE && cycle == graph->nodes[arc->callee].cycle);
}

/* A report goes through a graph by time, and would mostly wait for memory. This fetches what the
 * ids soon after `position` will need; `ids` holds uint32_t, and those of no row are passed over.
 */
void graph_prefetch(const Graph *graph, const GArray *ids, guint position);

/* The rows that a report shows, in order, and what the filters left out. */
typedef struct {
    GArray *ids;   /* uint32_t */
    bool *ignored; /* by id: --ignore names it, so that it is not even shown as a neighbour */
    guint hidden_rows;
    double hidden_self;
    bool cut_to_fit; /* the limit on rows is the default for a terminal, not the user's */
} Selection;

void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

static inline uint32_t selection_id(const Selection *selection, guint position)
{
    return g_array_index(selection->ids, uint32_t, position);
}

#endif
