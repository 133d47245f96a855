/* Walks a profile's samples and histogram buckets as pieces that each lie in one function or gap.
 */
#ifndef ANALYSIS_HITS_H
#define ANALYSIS_HITS_H

#include "model/report.h"

typedef struct {
    uint64_t start; /* `count` is spread evenly over these addresses */
    uint64_t end;
    double count;
    ProgramSpan span;            /* the function, or the gap, that holds them */
    const ProfileSample *sample; /* NULL for a histogram's bucket */
} Hit;

typedef void (*HitFunction)(Flat *flat, const Hit *hit, void *context);

/* Calls `visit` for each hit in a function, to add it to a row. Then appends the rows for all the
 * other samples. */
void hits_distribute(Flat *flat, HitFunction visit, void *context);

/* Adds `count` of the hit to a row, which covers `extent` around the hit. */
void hits_add(FlatRow *row, const Hit *hit, double count, ProgramSpan extent);

/* Appends a row that belongs to no function, and returns its id. */
uint32_t hits_append_row(Flat *flat, FlatKind kind, const char *name, double self);

#endif
