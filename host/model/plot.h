/* Time against address. The axis is the code laid end to end: firmware has regions that are
 * hundreds of megabytes apart, and the space between them is left out. */
#ifndef MODEL_PLOT_H
#define MODEL_PLOT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PLOT_PEAKS 6

/* Shares are fractions of all the samples. */
typedef struct {
    uint64_t address; /* the first that it covers */
    double share;
    double cumulative; /* of all addresses up to its end, on the plot or before it */
    const char *name;  /* of the function with most of `share`; NULL if that is 0 */
    bool after_gap;    /* another region of code starts here */
} PlotColumn;

typedef struct {
    const char *program;
    uint64_t samples;
    double without_address; /* the share that no column can hold, such as blocked time */
    double before;          /* the share at addresses below the plot */
    double tallest;
    uint64_t end; /* the address after the last column */
    guint count;
    PlotColumn *columns;
    guint peak_count;
    guint peaks[PLOT_PEAKS]; /* the tallest columns, one a function, in address order */
} Plot;

static inline void plot_free(Plot *plot)
{
    g_free(plot->columns);
    g_free(plot);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)

#endif
