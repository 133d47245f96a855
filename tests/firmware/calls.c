/* Calls one function from the main loop and from a fast interrupt, which lands all over the call
 * hook. It prints how often the handler ran. */
#include "profiled.h"

#define ROUNDS 60000

PROFILED_CLOCK;
#ifdef ARC_RAM
FWPROF_ARC_RAM(ARC_RAM);
#endif

static volatile uint32_t ticks;
static volatile uint32_t sink;

APART static void leaf(void)
{
    sink = 1;
}

/* Both sides count the one arc from here to leaf(). */
APART static void shared(void)
{
    leaf();
    sink = 2;
}

APART static uint32_t mix(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return a + 3 * b + 5 * c + 7 * d;
}

APART static float scale(float a, float b)
{
    return a * b;
}

/* On Armv6-M their prologues put r8 or r11, which changes with every call, into lr. */
APART static void saves_high_registers(void)
{
    __asm__ volatile("" ::: "r8", "r9", "r10", "r11");
}

APART static void has_large_frame(void)
{
    volatile uint8_t frame[700];
    frame[0] = 0;
    sink = frame[0];
    __asm__ volatile("" ::: "r8");
}

APART static void churns_high_registers(uint32_t value)
{
    __asm__ volatile("mov r8, %0\n mov r11, %0" ::"l"(value) : "r8", "r11");
    saves_high_registers();
    has_large_frame();
    sink = 3;
}

void TIMER0_IRQHandler(void)
{
    acknowledge_tick();
    ticks++;
    shared();
    sink = 4;
}

static void print_number(uint32_t number)
{
    char text[9];
    for (int digit = 0; digit < 8; digit++) {
        text[digit] = "0123456789abcdef"[number >> (28 - 4 * digit) & 15];
    }
    text[8] = '\0';
    semihosting_print(text);
}

APART int main(void)
{
    shared();
    start_profile();
    start_tick(811, LOW_PRIORITY);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        shared();
        CHECK(mix(round, 1, 2, 3) == round + 34);
        if (round % 50 == 0) {
            CHECK(scale(3, 0.5F) == 1.5F);
            churns_high_registers(round * 2 + 1);
        }
    }
    stop_tick();
    fwprof_stop();
    shared();
    print_number(ticks);
    return fwprof_dump_semihosting();
}
