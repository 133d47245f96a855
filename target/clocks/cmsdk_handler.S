/* The sampling interrupt for the CMSDK APB timer. */
#include "../src/sampler.inc"

.equ TIMER_COUNT, 4
#define TIMER_INTCLEAR 12

.macro TIMER_RESTART base, gap, scratch
    str \gap, [\base, #TIMER_COUNT]
    movs \scratch, #1
    str \scratch, [\base, #TIMER_INTCLEAR]
.endm

/* The count is written directly, so the reload value never changes. */
.macro TIMER_SETTLE base, reload, scratch
.endm

SAMPLING_HANDLER fwprof_cmsdk_handler
