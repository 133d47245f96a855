/* Calls each of ARCS functions CALLS times: through a pointer, or directly if DIRECT is set. */
#include "many_functions.h"
#include "profiled.h"

#ifndef ARCS
#define ARCS 100
#endif
#ifndef CALLS
#define CALLS 100
#endif

PROFILED_CLOCK;
#ifdef ARC_RAM
FWPROF_ARC_RAM(ARC_RAM);
#endif

#define DEFINE(n)                                                                                  \
    APART static void callee_##n(void)                                                             \
    {                                                                                              \
        __asm__ volatile(".rept " #n " * 7 % 13\n nop\n .endr");                                   \
    }
#define NAME(n) callee_##n,
#define INDEX(n) (((n) / 100 - 1) * 64 + ((n) / 10 % 10 - 1) * 8 + (n) % 10)
#define CALL(n) (INDEX(n) < ARCS ? callee_##n() : (void)0),

EACH_OF_512(DEFINE)

int main(void)
{
    start_profile();
    for (int round = 0; round < CALLS; round++) {
#ifdef DIRECT
        EACH_OF_512(CALL)(void) 0;
#else
        static void (*const volatile callees[])(void) = {EACH_OF_512(NAME)};
        for (int i = 0; i < ARCS; i++) {
            callees[i]();
        }
#endif
    }
    return finish_profile();
}
