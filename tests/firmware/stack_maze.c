/* Far more different stacks than a tree of 4 KiB holds: eight layers of eight functions, of which
 * each calls one of three in the next layer, at random. It has two phases with different roots.
 * With -DEVEN the three are equally likely, which is the worst case for the tree. -DFOREVER never
 * dumps. */
#include "many_functions.h"
#include "profiled.h"

#ifndef ROUNDS
#define ROUNDS 100000U
#endif
#define LAYERS 8
#define WIDTH 8

PROFILED_CLOCK;
FWPROF_UNWIND_FLASH(4096);
#ifdef TREE_RAM
FWPROF_STACK_TREE_RAM(TREE_RAM);
#endif

static void (*const rooms[LAYERS * WIDTH])(void);
static uint32_t random_state = 1;
static volatile uint32_t visits;

INLINE uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 1664525U + 1013904223U;
    return (random_state >> 16) * limit >> 16;
}

INLINE void visit(uint32_t layer, uint32_t column)
{
    spin(4 + 3 * layer + 2 * column);
    if (layer + 1 < LAYERS) {
#ifdef EVEN
        uint32_t choice = random_below(3);
#else
        uint32_t choice = random_below(7) / 2 * 2 / 3; /* 4 : 2 : 1 */
#endif
        rooms[(layer + 1) * WIDTH + (column * 3 + choice * 2 + layer) % WIDTH]();
    }
    visits++;
}

#define DEFINE_ROOM(n)                                                                             \
    APART static void room_##n(void)                                                               \
    {                                                                                              \
        visit((n) / 10 % 10 - 1, (n) % 10);                                                        \
    }
#define LIST_ROOM(n) room_##n,

EACH_OF_64_FROM(DEFINE_ROOM, 1)

static void (*const rooms[LAYERS * WIDTH])(void) = {EACH_OF_64_FROM(LIST_ROOM, 1)};

APART static void run_phase(uint32_t root)
{
    for (uint32_t round = 0; round < ROUNDS / 2; round++) {
        rooms[root]();
    }
    visits++;
}

int main(void)
{
    start_profile();
#ifdef FOREVER
    for (;;) {
        run_phase(0);
    }
#endif
    run_phase(0);
    run_phase(1);
    return finish_profile();
}
