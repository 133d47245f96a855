/* The tail calls in a program, by the function that makes them. */
#ifndef ANALYSIS_JUMPS_H
#define ANALYSIS_JUMPS_H

#include "model/report.h"

typedef struct {
    /* Function f jumps to targets[first[f]] up to targets[first[f + 1]]. */
    guint *first;
    GArray *targets; /* uint32_t: a function, or PROGRAM_NONE for a pointer */
    /* By function: the only one that jumps to it and could be entered through a pointer without
     * being counted; PROGRAM_NONE if there is none, or more than one. */
    uint32_t *unseen_entry;
} Jumps;

Jumps *jumps_new(const Flat *flat);
void jumps_free(Jumps *jumps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jumps, jumps_free)

#endif
