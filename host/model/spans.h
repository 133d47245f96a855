/* Sorted, disjoint arrays of ProgramSpan. */
#ifndef MODEL_SPANS_H
#define MODEL_SPANS_H

#include "model/program.h"

/* The span that holds `address`; or else the gap that does, with the index PROGRAM_NONE. */
ProgramSpan spans_at(const GArray *spans, uint64_t address);

/* The same, where `before` spans are known to start at or below `address`. */
ProgramSpan spans_after(const GArray *spans, guint before, uint64_t address);

/* Appends disjoint spans that give each address to the last of the `nested` spans that holds it.
 * Those are sorted by their start, outer ones first. */
void spans_flatten(const GArray *nested, GArray *disjoint);

#endif
