/* A tick at the very rate of the sampler starts two jobs, which take 40% and 10% of the time. */
#include "profiled.h"

#ifndef SAMPLES
#define SAMPLES 40000
#endif
#define INSTRUCTIONS_A_TICK (31250000U / RATE)

PROFILED_CLOCK;

static volatile uint32_t ticks;

void TIMER0_IRQHandler(void)
{
    acknowledge_tick();
    ticks++;
}

APART static void control_loop(void)
{
    spin(INSTRUCTIONS_A_TICK / 5);
}

APART static void telemetry(void)
{
    spin(INSTRUCTIONS_A_TICK / 20);
}

APART static void wait_for_tick(void)
{
    for (uint32_t before = ticks; ticks == before;) {
#ifdef SLEEP
        __asm__ volatile("wfi");
#endif
    }
}

int main(void)
{
    start_tick(BOARD_CPU_HZ / RATE, LOW_PRIORITY);
    start_profile();
    while (samples_taken() < SAMPLES) {
        wait_for_tick();
        control_loop();
        telemetry();
    }
    stop_tick();
    return finish_profile();
}
