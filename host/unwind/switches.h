/* Reads the jump tables that GCC and clang make of a switch. */
#ifndef UNWIND_SWITCHES_H
#define UNWIND_SWITCHES_H

#include "unwind/code.h"

/* Whether this is one of libgcc's Thumb-1 routines that return into a case. */
bool switches_is_helper(const Body *body);

/* Appends to `cases` the uint32_t addresses in `body` to which the instruction at `address` may go.
 * That is a table branch, a call to a helper, or a jump to the value `pc`. */
void switches_find_cases(const Code *code, const Body *body, uint32_t address, Value pc,
                         GArray *cases);

#endif
