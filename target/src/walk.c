/* The stack walker. docs/unwinding.md explains the table. */
#include "walk.h"

#include "runtime.h"
#include "walk_mpu.h"

#define FRAME_PC 6
#define FRAME_XPSR 7
#define XPSR_PADDED_TO_4(xpsr) ((xpsr) >> 7 & 4U)
#define BASIC_FRAME 32U
#define FPU_STATE 72U
#define SECURE_FPU_STATE 64U
#define EXC_RETURN_NO_FPU_STATE 0x10U
#define FPCCR FWPROF_REGISTER(0xE000EF34U)
#define FPCCR_TS (1U << 26) /* reads as 0 in Non-secure state */

/* EXC_RETURN, FNC_RETURN, lr after reset, or the 0 that some kernels give a task. */
#define IS_ROOT_RETURN(address) ((address)-1U >= 0xFE000000U)

#define RULE_AT_ENTRY 0
#define RARELY(condition) __builtin_expect((condition) != 0, 0)
#define AT(address, offset) (*(const fwprof_word *)((uintptr_t)(address) + (uint32_t)(offset)))

/* By way of assembly, so that the compiler cannot know what the array held before the patch. */
FWPROF_INLINE const struct fwprof_unwind_header *fwprof_table(void)
{
    extern const uint32_t fwprof_unwind_table[];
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
    for (const struct fwprof_range *range = table->checked; range->end != 0; range++) {
        for (uint32_t address = range->start; address < range->end; address += 4) {
            digest = fwprof_digest(digest, AT(address, 0));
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

/* Where the interrupted instruction is in a prologue or the like, the number of its own rule. */
FWPROF_INLINE uint32_t fwprof_override(const struct fwprof_region *region, uint32_t offset,
                                       uint32_t usual)
{
    const uint16_t *page = region->overrides + (offset >> FWPROF_OVERRIDE_PAGE_BITS);
    uint32_t halfword = offset >> 1 & 0xFFU;
    for (uint32_t i = page[1]; i != page[0];) {
        uint32_t override = region->overrides[--i];
        if (override >> 8 <= halfword) {
            uint32_t number = override & (override >> 8 == halfword ? FWPROF_OVERRIDE_RULE : 0xFFU);
            return number < FWPROF_OVERRIDE_RULE ? number : usual;
        }
    }
    return usual;
}

/* The region that holds `pc`, or else the one that ends the list. */
FWPROF_INLINE const struct fwprof_region *fwprof_region_of(const struct fwprof_region *region,
                                                           uint32_t pc)
{
    while (pc - region->start >= region->size && region->size != 0) {
        region++;
    }
    return region;
}

#define RESULT(depth, end) ((depth) << 2 | (end))

/* One loop, because a call for each frame would cost as much as the frame. */
FWPROF_UNINSTRUMENTED uint32_t fwprof_walk(const uint32_t *frame, uint32_t exc_return, uint32_t r7,
                                           uint16_t ids[FWPROF_WALK_DEPTH])
{
    const struct fwprof_unwind_header *table = fwprof_table();
    uint32_t end = fwprof_readable_end(table->ram, (uintptr_t)frame);
    uint32_t sp = fwprof_stack_above(frame, exc_return);
    uint32_t pc = frame[FRAME_PC] | 1U;
    const struct fwprof_region *region = (const void *)(table + 1);
    for (uint32_t depth = 0;;) {
        uint32_t offset = pc - region->start;
        if (RARELY(offset >= region->size)) {
            if (IS_ROOT_RETURN(pc)) {
                return RESULT(depth, FWPROF_WALK_WHOLE);
            }
            region = fwprof_region_of((const void *)(table + 1), pc);
            if (region->size == 0) {
                return RESULT(depth, FWPROF_WALK_NO_RULE);
            }
            continue;
        }
        const uint16_t *starts = table->row_starts;
        uint32_t row = region->last_rows[offset >> FWPROF_ROW_PAGE_BITS] + 1U;
        int32_t past; /* the row's start, in the top half */
        do {
            past = (int32_t)((pc - starts[--row]) << 16);
        } while (past < 0);

        uint32_t number = table->row_rules[row];
        if (RARELY(depth % FWPROF_WALK_DEPTH == 0)) {
            if (depth != 0) {
                return RESULT(depth, FWPROF_WALK_TOO_DEEP);
            }
            number = fwprof_override(region, offset, past == 0 ? RULE_AT_ENTRY : number);
        } else if (RARELY(past == 0)) {
            /* A kernel makes a task return to the start of a function. */
            if (offset == 0) {
                return RESULT(depth, FWPROF_WALK_WHOLE);
            }
            number = table->row_rules[--row];
            if (!(region->rules[number].size & FWPROF_RULE_ENDS_IN_CALL)) {
                return RESULT(depth, FWPROF_WALK_WHOLE);
            }
        }
        while (RARELY(!(starts[row] & 1U))) {
            row--;
        }
        ids[depth++] = (uint16_t)row;

        const struct fwprof_rule *rule = &region->rules[number];
        if (RARELY(rule->size & FWPROF_RULE_FROM_R7)) {
            if (r7 < sp || r7 > end || r7 % 4 != 0) {
                return RESULT(depth, FWPROF_WALK_UNREADABLE);
            }
            sp = r7;
        }
        sp += rule->size & ~FWPROF_RULE_FLAGS;
        uint32_t base = sp;
        if (RARELY(rule->return_at >= 0)) {
            if (rule->return_at >= FWPROF_RETURN_NONE) {
                return RESULT(depth, (uint32_t)rule->return_at - FWPROF_RETURN_NONE);
            }
            base = (uintptr_t)frame;
        }
        if (sp > end) {
            return RESULT(depth, FWPROF_WALK_UNREADABLE);
        }
        pc = AT(base, rule->return_at);
        if (rule->r7_at != 0) {
            r7 = AT(sp, rule->r7_at);
        }
    }
}
