/* 256 functions of straight code, 30 KB in all, called with very unequal frequencies. Almost every
 * sample has an address of its own, which is the hardest case for a small table. */
#include "many_functions.h"
#include "profiled.h"

#define SAMPLES 40000

PROFILED_CLOCK;

#define DEFINE(n)                                                                                  \
    APART static void job_##n(void)                                                                \
    {                                                                                              \
        __asm__ volatile(".rept 12 + " #n " * 37 % 96\n nop\n .endr");                             \
    }
#define NAME(n) job_##n,

EACH_OF_256(DEFINE)

int main(void)
{
    static void (*const jobs[])(void) = {EACH_OF_256(NAME)};
    uint32_t random = 1;
    start_profile();
    while (samples_taken() < SAMPLES) {
        random = random * 1664525U + 1013904223U;
        uint32_t rank = (random >> 24) >> (random >> 16 & 3U) * 2;
        jobs[rank * 97 % 256]();
    }
    return finish_profile();
}
