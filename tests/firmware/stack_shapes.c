/* Call stacks whose times are known. A round spends them in these proportions:
 *
 *   often() and rarely() call work()    2 and 18, in 99 calls and 1
 *   ping() and pong(), in recursion     20, half in each
 *   forward() jumps to target()         10
 *   either() reaches shared() by left() or right(), which jump to it    10
 *   descend(), too deep for a walk      10
 *   masked()                            10
 *
 * -DTICK adds a handler, -DPROCESS_STACK runs on that stack, and -DRESET discards a false start. */
#include "profiled.h"

#ifndef ROUNDS
#define ROUNDS 150
#endif
#define UNIT 2475U /* turns */

PROFILED_CLOCK;
FWPROF_UNWIND_FLASH(2048);

static volatile uint32_t calls_made;

/* Keeps the call before it from becoming a jump. */
#define STAY() (calls_made++)

APART static void work(uint32_t turns)
{
    spin(turns);
}

APART static void often(void)
{
    for (int i = 0; i < 99; i++) {
        work(2 * UNIT / 99 - 2);
    }
    STAY();
}

APART static void rarely(void)
{
    work(18 * UNIT);
    STAY();
}

/* NOLINTBEGIN(misc-no-recursion) */
static void pong(uint32_t depth);

APART static void ping(uint32_t depth)
{
    spin(2 * UNIT);
    pong(depth);
    STAY();
}

APART static void pong(uint32_t depth)
{
    spin(2 * UNIT);
    if (depth > 1) {
        ping(depth - 1);
    }
    STAY();
}

APART static void descend(uint32_t depth)
{
    if (depth > 0) {
        descend(depth - 1);
    } else {
        spin(10 * UNIT);
    }
    STAY();
}
/* NOLINTEND(misc-no-recursion) */

APART static void target(uint32_t turns)
{
    spin(turns);
}

APART static void forward(uint32_t turns)
{
    target(turns + 1);
}

APART static void shared(uint32_t turns)
{
    spin(turns);
}

APART static void left(uint32_t turns)
{
    shared(turns + 1);
}

APART static void right(uint32_t turns)
{
    shared(turns + 2);
}

APART static void either(void)
{
    left(5 * UNIT);
    right(5 * UNIT);
    STAY();
}

APART static void masked(void)
{
    __asm__ volatile("cpsid i");
    spin(10 * UNIT);
    __asm__ volatile("cpsie i");
}

APART static void run_round(void)
{
    often();
    rarely();
    ping(5);
    forward(10 * UNIT);
    either();
    descend(FWPROF_WALK_DEPTH + 10);
    masked();
    STAY();
}

#ifdef TICK
APART static void serve_tick(void)
{
    spin(500);
}

void TIMER0_IRQHandler(void)
{
    acknowledge_tick();
    serve_tick();
    STAY();
}
#endif

/* Thread mode keeps its stack, as the process stack, and handlers get another. */
INLINE void use_process_stack(void)
{
    static uint64_t handler_stack[128];
    __asm__ volatile("mov r0, sp\n msr psp, r0\n msr control, %0\n isb\n msr msp, %1" ::"l"(2),
                     "l"(handler_stack + 128)
                     : "r0", "memory");
}

int main(void)
{
#ifdef PROCESS_STACK
    use_process_stack();
#endif
#ifdef TICK
    start_tick(BOARD_CPU_HZ / 3000, LOW_PRIORITY);
#endif
    start_profile();
#ifdef RESET
    work(1000 * UNIT);
    fwprof_reset();
#endif
    for (int round = 0; round < ROUNDS; round++) {
        run_round();
    }
    return finish_profile();
}
