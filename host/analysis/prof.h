/* The rows of prof's table. */
#ifndef ANALYSIS_PROF_H
#define ANALYSIS_PROF_H

#include "model/report.h"

typedef enum {
    PROF_BY_TIME,
    PROF_BY_ADDRESS,
    PROF_BY_CALLS,
} ProfOrder;

/* prof names only global functions unless it is asked for all. This moves the static ones of each
 * file into one new row, where the original gave their time to a global neighbour. */
void prof_group_statics(Flat *flat);

/* The ids of the rows to show, as an array of uint32_t. */
GArray *prof_order(const Flat *flat, ProfOrder order, bool unused_too);

#endif
