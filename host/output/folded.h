/* Folded stacks, which flame graph tools read: "main;parse;strlen 120". */
#ifndef OUTPUT_FOLDED_H
#define OUTPUT_FOLDED_H

#include "model/tree.h"

/* The counts are whole, and add up to the profile's samples. */
void folded_write(GString *out, const Tree *top_down);

#endif
