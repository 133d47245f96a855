/* Spins under a chain of small functions, which crowd the table's pages. DEPTH frames in all. */
#include "walk_log.h"

#define APART __attribute__((noinline))
#define LINK(name, next)                                                                           \
    APART static uint32_t name(uint32_t left)                                                      \
    {                                                                                              \
        volatile uint32_t kept = left * 3;                                                         \
        return (left == 0 ? spin() : next(left - 1)) + kept;                                       \
    }
#define FOUR(name, next)                                                                           \
    LINK(name##1, next) LINK(name##2, name##1) LINK(name##3, name##2) LINK(name, name##3)

#ifndef DEPTH
#define DEPTH 8
#endif
#define OTHER_FRAMES 5 /* Reset_Handler, start_program, main, the first link and spin */

static volatile uint32_t running = 1;

APART static uint32_t spin(void)
{
    walk_log_start();
    while (running) {
    }
    return running;
}

static uint32_t d(uint32_t left);

/* NOLINTBEGIN(misc-no-recursion) */
FOUR(a, d)
FOUR(b, a)
FOUR(c, b)
FOUR(d, c)
/* NOLINTEND(misc-no-recursion) */

int main(void)
{
    return (int)d((DEPTH - OTHER_FRAMES) * running) + 1;
}
