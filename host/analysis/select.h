/* Which rows a report shows. Every report filters through here. */
#ifndef ANALYSIS_SELECT_H
#define ANALYSIS_SELECT_H

#include "model/report.h"

typedef enum {
    SELECT_USED,    /* rows with samples or calls */
    SELECT_COUNTED, /* and functions known never to have been called */
    SELECT_ALL,
} SelectScope;

/* Patterns are as select_matches() takes them. A list ends with NULL, or is NULL. */
typedef struct {
    char **focus;  /* only rows that match one of these */
    char **ignore; /* and none of these */
    char *name;    /* and this, unless it is NULL */
    guint top;     /* at most this many; 0 for no limit */
    bool top_is_default;
    SelectScope scope;
    bool functions_only;
    bool by_total; /* order by time with callees, not own time; needs a graph */
} SelectFilter;

/* Most time first, and the profiler's rows last: a few of those follow even the `top` rows. With a
 * `graph`, a row that only has arcs counts as used. */
Selection *select_rows(const Flat *flat, const Graph *graph, const SelectFilter *filter);

/* `pattern` may have * and ?. It is tried on the row's name, on that without its clone suffix or
 * C++ parameters, on its label, its mangled symbol and its file. */
bool select_matches(const Flat *flat, const FlatRow *row, const char *pattern);

/* By row, whether it matches one of the patterns; or `otherwise` for all, if those are NULL. */
bool *select_marks(const Flat *flat, char **patterns, bool otherwise);

#endif
