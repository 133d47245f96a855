#include "walk_log.h"

#include "../../target/src/runtime.h"
#include "../../target/src/walk.h"
#include "semihosting.h"

#ifndef SAMPLES
#define SAMPLES 1000
#endif
#ifndef TABLE_BYTES
#define TABLE_BYTES 16384
#endif
#ifndef LONGEST_GAP
#define LONGEST_GAP 256
#endif

#define SYST_CSR FWPROF_REGISTER(0xE000E010U)
#define SYST_RVR FWPROF_REGISTER(0xE000E014U)
#define SYST_CVR FWPROF_REGISTER(0xE000E018U)
#define ICSR FWPROF_REGISTER(0xE000ED04U)
#define ICSR_CLEAR_SYSTICK (1U << 25)
#define SHORTEST_GAP 24

#define NAKED __attribute__((naked, noinline, used)) FWPROF_UNINSTRUMENTED
#define MARK(name)                                                                                 \
    NAKED void name(__attribute__((unused)) const void *address)                                   \
    {                                                                                              \
        __asm__("ldrb r0, [r0]\n bx lr");                                                          \
    }

FWPROF_UNWIND_TABLE_(TABLE_BYTES);

MARK(shadow_sample)
MARK(shadow_note)
MARK(shadow_task)

static void note(uint32_t value)
{
    shadow_note((const void *)(FWPROF_REGISTER(0xE000ED08U) + value));
}

__attribute__((weak)) void walk_log_tick(uint32_t random)
{
    (void)random;
}

FWPROF_UNINSTRUMENTED static void interrupt_after(uint32_t ticks)
{
    SYST_RVR = ticks;
    SYST_CVR = 0;
    SYST_CSR = 7;
}

__attribute__((used)) void walk_log_sample(const uint32_t *frame, uint32_t exc_return, uint32_t r7)
{
    static uint32_t samples;
    static uint32_t random = 1;
    SYST_CSR = 0;
    ICSR = ICSR_CLEAR_SYSTICK;
    uint16_t ids[FWPROF_WALK_DEPTH];
    uint32_t result = fwprof_walk(frame, exc_return, r7, ids);
    shadow_sample((const void *)frame[6]);
    note(FWPROF_WALK_END(result));
    for (uint32_t i = 0; i < FWPROF_WALK_FRAMES(result); i++) {
        note(ids[i]);
    }
    if (++samples == SAMPLES) {
        semihosting_exit(0);
    }
    random = random * 1664525U + 1013904223U;
    walk_log_tick(random >> 8);
    interrupt_after(SHORTEST_GAP + (random >> 20) % LONGEST_GAP);
}

NAKED void SysTick_Handler(void)
{
    __asm__(".syntax unified\n mov r1, lr\n mov r2, r7\n mrs r0, psp\n lsls r3, r1, #29\n bmi 1f\n"
            "mov r0, sp\n 1: push {r4, lr}\n bl walk_log_sample\n pop {r4, pc}");
}

void walk_log_start(void)
{
    enum fwprof_unwind_status status = fwprof_walk_check();
    if (status != FWPROF_UNWIND_GOOD) {
        semihosting_exit(10 + (int)status);
    }
#ifdef COUNT_CALLS
    fwprof_state.status = FWPROF_RUNNING;
#endif
    interrupt_after(SHORTEST_GAP);
}
