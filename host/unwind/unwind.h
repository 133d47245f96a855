/* The unwind table of a program that was loaded from an ELF file. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "fwprof_unwind.h"
#include "model/program.h"

/* Whether the program has a table, and whether that fits its code. */
enum fwprof_unwind_status unwind_status(const Program *program);

/* For each function id of a walk, a uint32_t: the index in `program->functions`, or PROGRAM_NONE.
 * Two ids may lead to one function. It is empty unless the status is FWPROF_UNWIND_GOOD. */
GArray *unwind_functions(const Program *program);

#endif
