/* Uses the calls that start, stop, reset and dump in the way that SCENARIO names. */
#include "profiled.h"

#define AIRCR REGISTER(0xE000ED0CU)
#define AIRCR_RESET 0x05FA0004U
#define SECOND_BOOT 0x600DB007U

#ifndef SCENARIO
#define SCENARIO callback
#endif

PROFILED_CLOCK;
#ifdef SAMPLER_LEVEL
FWPROF_PRIORITY(SAMPLER_LEVEL);
#endif

APART static void wanted(uint32_t turns)
{
    spin(turns);
}

APART static void also_wanted(uint32_t turns)
{
    spin(turns);
}

APART static void unwanted(uint32_t turns)
{
    spin(turns);
}

#define SCENARIO_FUNCTION __attribute__((unused)) static int

SCENARIO_FUNCTION timer_in_use(void)
{
    SYST_RVR = 12345;
    SYST_CSR = 5;
    CHECK(fwprof_start(BOARD_CPU_HZ, RATE) == FWPROF_ERROR_TIMER_IN_USE);
    fwprof_stop();
    fwprof_reset();
    CHECK(fwprof_dump_semihosting() == 0);
    CHECK(SYST_RVR == 12345 && (SYST_CSR & 7) == 5);
    return 0;
}

SCENARIO_FUNCTION bad_rate(void)
{
    CHECK(fwprof_start(BOARD_CPU_HZ, 0) == FWPROF_ERROR_RATE);
    CHECK(fwprof_start(0, RATE) == FWPROF_ERROR_RATE);
    CHECK(fwprof_start(BOARD_CPU_HZ, 1) == FWPROF_ERROR_RATE);
    CHECK(fwprof_start(RATE, BOARD_CPU_HZ) == FWPROF_ERROR_RATE);
    CHECK((SYST_CSR & 1) == 0);
    return finish_profile();
}

SCENARIO_FUNCTION bad_priority(void)
{
    CHECK(fwprof_start(BOARD_CPU_HZ, RATE) == FWPROF_ERROR_PRIORITY);
    return finish_profile();
}

SCENARIO_FUNCTION never_started(void)
{
    unwanted(1000);
    return finish_profile();
}

SCENARIO_FUNCTION left_reset(void)
{
    start_profile();
    unwanted(100000);
    fwprof_stop();
    fwprof_reset();
    return finish_profile();
}

SCENARIO_FUNCTION stopped_at_once(void)
{
    start_profile();
    return finish_profile();
}

/* Each scenario from here on gives wanted() 3/4 of the time and also_wanted() 1/4. */
INLINE void do_wanted(uint32_t turns)
{
    wanted(3 * turns);
    also_wanted(turns);
}

SCENARIO_FUNCTION reset_while_running(void)
{
    start_profile();
    unwanted(1000000);
    fwprof_reset();
    CHECK(fwprof_start(BOARD_CPU_HZ, RATE) == FWPROF_ERROR_TIMER_IN_USE);
    do_wanted(1000000);
    return finish_profile();
}

SCENARIO_FUNCTION new_rate(void)
{
    CHECK(fwprof_start(BOARD_CPU_HZ, 100) == 0);
    unwanted(1000000);
    fwprof_stop();
    CHECK(fwprof_start(BOARD_CPU_HZ, RATE) == FWPROF_ERROR_RATE_CHANGED);
    fwprof_reset();
    start_profile();
    do_wanted(1000000);
    return finish_profile();
}

SCENARIO_FUNCTION warm_reset(void)
{
    __attribute__((section(".noinit"))) static volatile uint32_t boot;
    start_profile();
    if (boot != SECOND_BOOT) {
        boot = SECOND_BOOT;
        unwanted(1000000);
        AIRCR = AIRCR_RESET;
        for (;;) {
        }
    }
    do_wanted(1000000);
    return finish_profile();
}

SCENARIO_FUNCTION started_masked(void)
{
    __asm__ volatile("cpsid i");
    start_profile();
    spin(200);
    __asm__ volatile("cpsie i");
    do_wanted(1000000);
    return finish_profile();
}

SCENARIO_FUNCTION crash(void)
{
    start_profile();
    do_wanted(1000000);
    __builtin_trap();
}

SCENARIO_FUNCTION dump_and_go_on(void)
{
    start_profile();
    do_wanted(100000);
    CHECK(fwprof_dump_semihosting() == 0);
    for (;;) {
        unwanted(1000);
    }
}

/* Each stretch is shorter than a period. */
SCENARIO_FUNCTION short_stretches(void)
{
    for (int stretch = 0; stretch < 2000; stretch++) {
        CHECK(fwprof_start(BOARD_CPU_HZ, 1000) == 0);
        do_wanted(2500);
        fwprof_stop();
        unwanted(100);
    }
    return finish_profile();
}

static int refuse_second_part(void *parts, const void *data, size_t size)
{
    (void)data;
    (void)size;
    return ++*(int *)parts >= 2;
}

/* Slowly and byte by byte, as a UART would take it. */
static int send(void *line, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unwanted(100);
        char *text = line;
        text[0] = "0123456789ABCDEF"[((const uint8_t *)data)[i] >> 4];
        text[1] = "0123456789ABCDEF"[((const uint8_t *)data)[i] & 15];
        text[2] = '\0';
        semihosting_print(text);
    }
    return 0;
}

SCENARIO_FUNCTION callback(void)
{
    int parts = 0;
    char line[3];
    start_profile();
    wanted(3000000);
    CHECK(fwprof_dump(refuse_second_part, &parts) == FWPROF_ERROR_WRITE && parts == 2);
    also_wanted(1000000);
    return fwprof_dump(send, line);
}

int main(void)
{
    return SCENARIO();
}
