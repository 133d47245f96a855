/* Keeps the sampler out for part of the time: with PRIMASK, or in a handler if HANDLER_PRIORITY is
 * set. What follows is short, so that it shows any unfairness after a block. */
#include "profiled.h"

#ifndef BLOCK_TURNS
#define BLOCK_TURNS 400
#endif
#ifndef ALL_TURNS
#define ALL_TURNS 20000000U
#endif

PROFILED_CLOCK;
#ifdef SAMPLER_LEVEL
FWPROF_PRIORITY(SAMPLER_LEVEL);
#endif

APART static void blocking(void)
{
    spin(BLOCK_TURNS);
}

APART static void just_after(void)
{
    spin(200);
}

APART static void later(void)
{
    spin(BLOCK_TURNS);
}

void TIMER0_IRQHandler(void)
{
    acknowledge_tick();
    blocking();
}

INLINE void block(void)
{
#if defined USE_BASEPRI
    __asm__ volatile("msr basepri, %0" ::"r"(0x20));
    blocking();
    __asm__ volatile("msr basepri, %0" ::"r"(0));
#elif !defined HANDLER_PRIORITY
    __asm__ volatile("cpsid i");
    blocking();
    __asm__ volatile("cpsie i");
#endif
}

int main(void)
{
    start_profile();
#ifdef HANDLER_PRIORITY
    start_tick(BLOCK_TURNS * 4, HANDLER_PRIORITY);
#endif
    for (uint32_t turns = 0; turns < ALL_TURNS; turns += 2 * BLOCK_TURNS + 200) {
        block();
        just_after();
        later();
    }
    stop_tick();
    return finish_profile();
}
