/* The unwind table, which `fwprof patch` writes into the array `fwprof_unwind_table` and the
 * sampler reads. It is little-endian. docs/unwinding.md explains it. */
#ifndef FWPROF_UNWIND_H
#define FWPROF_UNWIND_H

#include <stdint.h>

#define FWPROF_UNWIND_SYMBOL "fwprof_unwind_table"

/* The most frames that a walk gives. */
#define FWPROF_WALK_DEPTH 64

/* No function has this id, or a greater one. */
#define FWPROF_FUNCTION_ID_LIMIT 0xFFF0U

enum fwprof_unwind_status {
    FWPROF_UNWIND_ABSENT,    /* the firmware has no FWPROF_UNWIND_FLASH() */
    FWPROF_UNWIND_UNPATCHED, /* `fwprof patch` has not filled the table */
    FWPROF_UNWIND_STALE,     /* the table was made for other code, or is damaged */
    FWPROF_UNWIND_GOOD
};

/* Why a walk ended. All but the first mean that the stack is cut: outer frames are missing. */
enum fwprof_walk_end {
    FWPROF_WALK_WHOLE, /* at a handler, the reset handler or a task's first function */
    FWPROF_WALK_TOO_DEEP,
    FWPROF_WALK_NO_RULE,
    FWPROF_WALK_UNREADABLE
};

/* The parts of a walk's result. */
#define FWPROF_WALK_FRAMES(result) ((result) >> 2)
#define FWPROF_WALK_END(result) ((result)&3U)

#endif
