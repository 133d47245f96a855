/* Walks stacks of plausible junk that lie just below memory that faults. At the end it reads that
 * memory itself, and exits with 0 only if that was the first fault. */
#include "../../target/src/walk.h"
#include "../../target/src/walk_mpu.h"
#include "semihosting.h"

#define WORDS 256
#define WALKS 20000
#define GUARD_BYTES 1024U

FWPROF_UNWIND_TABLE_(16384);

#ifdef BANK_END /* the test puts this section there */
__attribute__((section(".bank"))) static uint32_t memory[WORDS];
#else
__attribute__((aligned(2 * GUARD_BYTES))) static uint32_t memory[WORDS + GUARD_BYTES / 4];
#endif

static volatile int status = 1;
static uint32_t seed = 1;

void HardFault_Handler(void)
{
    semihosting_exit(status);
}

static uint32_t next(uint32_t limit)
{
    seed = seed * 1664525U + 1013904223U;
    return (seed >> 8) % limit;
}

/* Mostly addresses in the code, which keep a walk going. */
static uint32_t junk(void)
{
    const struct fwprof_region *code =
        (const void *)((const struct fwprof_unwind_header *)fwprof_unwind_table + 1);
    __asm__("" : "+r"(code));
    switch (next(16)) {
    case 0:
        return seed;
    case 1:
        return (uintptr_t)memory + next(WORDS * 4 + GUARD_BYTES);
    default:
        return code->start - 1 + next(code->size);
    }
}

#ifndef BANK_END
static void set_region(uint32_t number, uint32_t base, uint32_t extent)
{
    FWPROF_MPU->number = number;
    FWPROF_MPU->base = base;
    FWPROF_MPU->extent = extent | 1U;
}

static void raise_guard(uint32_t guard)
{
#if __ARM_ARCH >= 8 /* two regions that overlap */
    set_region(1, guard, guard + GUARD_BYTES - 32);
    set_region(2, guard, guard + GUARD_BYTES - 32);
#elif defined SUBREGIONS /* the upper half of a region that also spans the stack */
    set_region(1, guard - GUARD_BYTES, 0x0FU << 8 | 10U << 1);
#else
    set_region(1, guard, 9U << 1);
#endif
    FWPROF_MPU->number = 0;
    FWPROF_MPU->control = 5;
    __asm__ volatile("dsb\n isb" ::: "memory");
}
#endif

int main(void)
{
    if (fwprof_walk_check() != FWPROF_UNWIND_GOOD) {
        return 2;
    }
#ifndef BANK_END
    raise_guard((uintptr_t)(memory + WORDS));
#endif
    uint32_t stopped = 0;
    for (uint32_t walk = 0; walk < WALKS; walk++) {
        for (uint32_t i = 0; i < (walk == 0 ? WORDS : 16); i++) {
            memory[walk == 0 ? i : next(WORDS)] = junk();
        }
        uint16_t ids[FWPROF_WALK_DEPTH];
        uint32_t result = fwprof_walk(memory + next(WORDS - 7), ~(next(2) << 4), junk(), ids);
        stopped += FWPROF_WALK_END(result) == FWPROF_WALK_UNREADABLE;
    }
    status = stopped > WALKS / 20 && FWPROF_MPU->number == 0 ? 0 : 3;
    return *(volatile uint32_t *)((uintptr_t)memory + WORDS * 4) == 0 ? 4 : 5;
}
