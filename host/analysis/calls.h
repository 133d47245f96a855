/* Turns counted return addresses into who called whom. */
#ifndef ANALYSIS_CALLS_H
#define ANALYSIS_CALLS_H

#include "model/report.h"

/* An array of GraphArc between the rows of flat_by_function(), in which a pair may repeat. With
 * PROGRAM_CALLS loaded, the instruction at each return address gives the true caller behind tail
 * calls, and shows up return addresses that are garbage. Calls to no function are left out. */
GArray *calls_resolve(const Flat *flat);

/* Appends an arc with no count for each direct call in the machine code. Needs PROGRAM_CALLS. */
void calls_add_static(const Program *program, GArray *arcs);

#endif
