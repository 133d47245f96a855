/* The sampling interrupt, for a timer that counts down and wraps to its greatest count. It is
 * assembly because it loads its state in one instruction and keeps it in registers.
 * docs/how-it-works.md explains the table and the schedule.
 *
 * A timer's file defines these, and then expands SAMPLING_HANDLER:
 *   TIMER_COUNT                          the count register's offset
 *   TIMER_RESTART base, gap, scratch     clears the interrupt, and counts down from gap
 *   TIMER_SETTLE base, reload, scratch   a little later: makes it wrap to reload
 *
 * It loads the state in order, from the low word of the ticks on. A count above on_time is on time, and so is one of 0,
 * which has not wrapped yet. on_time equals reload to send all to fwprof_reschedule(). */

#include "runtime.h"

    .syntax unified
    .thumb
    .weak fwprof_on_sample /* even where it is absent, calling it may change lr */

#define SAMPLER_BASE (fwprof_state + FWPROF_STATE_TICKS)

#define FRAME_PC 24
#define FRAME_ADDITIONAL_STATE 40
#define FRAME_EXCEPTION 28

/* With TrustZone, SPSEL may be set in handler mode too, and then the frame is on the main stack. */
#define EXC_RETURN_SPSEL 4
#define EXC_RETURN_SPSEL_TO_SIGN 29
#define EXC_RETURN_MODE_TO_SIGN 28
#define EXC_RETURN_PROCESS_STACK 0xC
/* In EXC_RETURN ^ EXC_RETURN >> 6. Bit 0: the frame is the other security state's. Bit 5: the
 * additional state lies below it. */
#define EXC_RETURN_UNUSUAL 0x21

#if FWPROF_THUMB1
#include "sampler_thumb1.inc"
#else
#include "sampler_thumb2.inc"
#endif

.macro SAMPLING_HANDLER name
    .text
    .global \name
    .type \name, %function
\name:
    SAMPLER
    .ltorg
    .size \name, . - \name
.endm
