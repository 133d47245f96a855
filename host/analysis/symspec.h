/* gprof's symbol selectors: FUNCTION, FILE, FILE:FUNCTION, FILE:LINE, FILE: and :FUNCTION. */
#ifndef ANALYSIS_SYMSPEC_H
#define ANALYSIS_SYMSPEC_H

#include "model/report.h"

/* Whether a selector may name a file, and so needs PROGRAM_LINES. */
bool symspec_needs_lines(const char *spec);

/* Sets `marks[id]` for each row that `spec` names, and returns whether there was any. A line names
 * the function that holds it, or among rows by line just that line. */
bool symspec_mark(const Flat *flat, const char *spec, bool *marks);

/* The rows that any of `specs` names; NULL if `specs` is NULL. Adds a copy of each selector that
 * names nothing to `unmatched`, unless that is NULL. */
bool *symspec_mark_all(const Flat *flat, const GPtrArray *specs, GPtrArray *unmatched);

static inline bool symspec_has(const bool *marks, uint32_t id)
{
    return marks != NULL && marks[id];
}

/* As in GNU gprof, naming something to include leaves out all else, and outranks excluding. */
static inline bool symspec_keeps(const bool *included, const bool *excluded, uint32_t id)
{
    return included != NULL ? included[id] : !symspec_has(excluded, id);
}

#endif
