/* Walks the stack of interrupted code, with the table that `fwprof patch` wrote. */
#ifndef FWPROF_WALK_H
#define FWPROF_WALK_H

#include "fwprof_unwind.h"

/* Whether the table fits the code: never FWPROF_UNWIND_ABSENT. It reads all the code, at about two
 * instructions a byte, so call it when profiling starts and not for a sample. */
enum fwprof_unwind_status fwprof_walk_check(void);

/* Fills `ids` with a function id for each frame, innermost first, and returns a result for
 * FWPROF_WALK_FRAMES() and FWPROF_WALK_END(). There are no frames if the table does not know the
 * interrupted code. Call it only after fwprof_walk_check() has said FWPROF_UNWIND_GOOD.
 *
 * `frame` is where the core stacked r0 (above any additional state of TrustZone), and `r7` is the
 * interrupted code's. It writes no RAM but `ids` and its own stack, and never faults. */
uint32_t fwprof_walk(const uint32_t *frame, uint32_t exc_return, uint32_t r7,
                     uint16_t ids[FWPROF_WALK_DEPTH]);

/* The part of that which is in walk_frames.S. It reads the stack only from `frame` up to `end`. */
uint32_t fwprof_walk_frames(const uint32_t *frame, uint32_t sp, uint32_t r7,
                            uint16_t ids[FWPROF_WALK_DEPTH], uint32_t end);

#endif
