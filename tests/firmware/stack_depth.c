/* Spends its time DEPTH calls below main(), in frames of different functions. */
#include "many_functions.h"
#include "profiled.h"

PROFILED_CLOCK;
#ifndef NO_STACKS
FWPROF_UNWIND_FLASH(4096);
#endif

#ifndef DEPTH
#define DEPTH 8
#endif

static void (*const levels[64])(uint32_t depth);
static volatile uint32_t returns;

#define DEFINE_LEVEL(n)                                                                            \
    APART static void level_##n(uint32_t depth)                                                    \
    {                                                                                              \
        if (depth < DEPTH) {                                                                       \
            levels[depth](depth + 1);                                                              \
        } else {                                                                                   \
            spin(3000000);                                                                         \
        }                                                                                          \
        returns += (n);                                                                            \
    }
#define LIST_LEVEL(n) level_##n,

EACH_OF_64_FROM(DEFINE_LEVEL, 1)

static void (*const levels[64])(uint32_t depth) = {EACH_OF_64_FROM(LIST_LEVEL, 1)};

int main(void)
{
    start_profile();
    levels[0](1);
    return finish_profile();
}
