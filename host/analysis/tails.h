/* The frames that tail calls took off a stack. */
#ifndef ANALYSIS_TAILS_H
#define ANALYSIS_TAILS_H

#include "model/report.h"

#define TAILS_LONGEST 16

typedef struct Tails Tails;

/* Needs PROGRAM_CALLS. */
Tails *tails_new(const Flat *flat);
void tails_free(Tails *tails);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tails, tails_free)

/* If the machine code has only one way from a call in `caller` to `callee`, fills `chain` with the
 * functions between them, innermost first, and returns their number; else 0. A `caller` of
 * PROGRAM_NONE stands for a vector or a kernel, which enter by a pointer. */
unsigned tails_between(Tails *tails, uint32_t caller, uint32_t callee,
                       uint32_t chain[TAILS_LONGEST]);

#endif
