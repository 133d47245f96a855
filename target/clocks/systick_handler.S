/* The sampling interrupt for SysTick. */
#include "../src/sampler.inc"

#define SYST_CSR 0
#define SYST_RVR 4
.equ TIMER_COUNT, 8

/* Any write clears the count, which then takes the reload value at the next tick. */
.macro TIMER_RESTART base, gap, scratch
    str \gap, [\base, #SYST_RVR]
    str \gap, [\base, #TIMER_COUNT]
.endm

/* Waits for that tick, which is long past on silicon, unless the timer has been turned off. */
.macro TIMER_SETTLE base, reload, scratch
8:  ldr \scratch, [\base, #TIMER_COUNT]
#if FWPROF_THUMB1
    cmp \scratch, #0
    bne 9f
#else
    cbnz \scratch, 9f
#endif
    ldr \scratch, [\base, #SYST_CSR]
    lsls \scratch, #31
    bne 8b
9:  str \reload, [\base, #SYST_RVR]
.endm

SAMPLING_HANDLER fwprof_systick_handler
