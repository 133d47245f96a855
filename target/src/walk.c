/* Checks the table, and finds where a walk starts and how far it may read. docs/unwinding.md
 * explains the table. */
#include "walk.h"

#include "runtime.h"
#include "walk_mpu.h"

#define FRAME_XPSR 7
#define XPSR_PADDED_TO_4(xpsr) ((xpsr) >> 7 & 4U)
#define BASIC_FRAME 32U
#define FPU_STATE 72U
#define SECURE_FPU_STATE 64U
#define EXC_RETURN_NO_FPU_STATE 0x10U
#define FPCCR FWPROF_REGISTER(0xE000EF34U)
#define FPCCR_TS (1U << 26) /* reads as 0 in Non-secure state */

/* By way of assembly, so that the compiler cannot know what the array held before the patch. */
FWPROF_INLINE const struct fwprof_unwind_header *fwprof_table(void)
{
    /* Weak, for firmware without stacks that builds all these sources and drops none. */
    extern const uint32_t fwprof_unwind_table[] __attribute__((weak));
    const void *table = fwprof_unwind_table;
    __asm__("" : "+r"(table));
    return table;
}

FWPROF_UNINSTRUMENTED enum fwprof_unwind_status fwprof_walk_check(void)
{
    const struct fwprof_unwind_header *table = fwprof_table();
    if (table->magic != FWPROF_UNWIND_MAGIC) {
        return FWPROF_UNWIND_UNPATCHED;
    }
    if (table->address != (uintptr_t)table) {
        return FWPROF_UNWIND_STALE;
    }
    uint32_t digest = 0;
    /* Erased flash ends the list as its own end does, in case the table was only partly written. */
    for (const struct fwprof_range *range = table->checked;
         fwprof_is_own_code(range->end - 1, table->address); range++) {
        for (uint32_t address = range->start; address < range->end; address += 4) {
            digest = fwprof_digest(digest, *(const fwprof_word *)address);
        }
    }
    return digest == table->digest ? FWPROF_UNWIND_GOOD : FWPROF_UNWIND_STALE;
}

FWPROF_INLINE uint32_t fwprof_stack_above(const uint32_t *frame, uint32_t exc_return)
{
    uint32_t sp = (uintptr_t)frame + BASIC_FRAME + XPSR_PADDED_TO_4(frame[FRAME_XPSR]);
    if (!FWPROF_THUMB1 && !(exc_return & EXC_RETURN_NO_FPU_STATE)) {
        sp += FPU_STATE + (__ARM_ARCH >= 8 && FPCCR & FPCCR_TS ? SECURE_FPU_STATE : 0);
    }
    return sp;
}

/* The core has just written `frame`, and a walk only goes up from there: how far may it go? */
FWPROF_INLINE uint32_t fwprof_readable_end(const struct fwprof_range *ram, uint32_t frame)
{
    while (ram->end != 0 && (frame < ram->start || frame >= ram->end)) {
        ram++;
    }
    return fwprof_mpu_limit(frame, ram->end);
}

FWPROF_UNINSTRUMENTED uint32_t fwprof_walk(const uint32_t *frame, uint32_t exc_return, uint32_t r7,
                                           uint16_t ids[FWPROF_WALK_DEPTH])
{
    return fwprof_walk_frames(frame, fwprof_stack_above(frame, exc_return), r7, ids,
                              fwprof_readable_end(fwprof_table()->ram, (uintptr_t)frame));
}
