/* Reads the numbers out of a report in gprof's layout, ours or GNU's. A line of the call graph
 * that does not have the form that gprof2dot expects fails the test. */
#ifndef SUPPORT_FIGURES_H
#define SUPPORT_FIGURES_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    double percent;
    double self;
    double children; /* in the flat profile, the total of a call */
    uint64_t calls;
    uint64_t other_calls; /* after the + or / */
} Figure;

/* Runs a command line. Keys are "flat NAME", "entry NAME", "callee CALLER>CALLEE" for a line below
 * an entry's own, "caller CALLER>CALLEE" for one above, "member NAME" and "cycle FIRST_MEMBER", by
 * the alphabet. */
GHashTable *figures_read(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Fails the test if there is none. */
Figure figures_get(GHashTable *figures, const char *key);

/* The names that have a key of this kind, in byte order, with spaces between. */
char *figures_names(GHashTable *figures, const char *kind);

#endif
