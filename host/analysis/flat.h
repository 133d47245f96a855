/* Where the samples fell. Every sample is in exactly one row, or shared out between rows where a
 * histogram bucket straddles them. */
#ifndef ANALYSIS_FLAT_H
#define ANALYSIS_FLAT_H

#include "model/report.h"

/* `program` and `profile` must outlive the result. Row i is function i, sampled or not; rows of
 * the other kinds follow. */
Flat *flat_by_function(const Program *program, const Profile *profile);

/* The same from the samples' addresses alone, so that it agrees with finer rows: stacks do not
 * sharpen it. */
Flat *flat_by_sampled_function(const Program *program, const Profile *profile);

/* Finer or coarser rows, for sampled code only. All but FLAT_BY_FUNCTION need PROGRAM_LINES, and
 * `inlines` needs PROGRAM_INLINES. With `inlines`, code belongs to the innermost inlined function;
 * without, to the function that it was compiled into. */
Flat *flat_by(const Program *program, const Profile *profile, FlatGrain grain, bool inlines);

#endif
