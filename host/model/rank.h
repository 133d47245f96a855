/* The order of the classic reports, whose ties go by name. */
#ifndef MODEL_RANK_H
#define MODEL_RANK_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    double time;      /* most first; not negative */
    uint64_t tie;     /* then least first */
    const char *name; /* then in byte order, unless all are NULL */
    uint32_t id;
} Rank;

/* The ids, each a uint32_t, of an array of Rank in order. Equal ones stay in theirs. */
GArray *rank_order(const GArray *ranks);

#endif
