/* What the call hook leaves to C: opening its table, new arcs, and calls that find no room. */
#include "runtime.h"

#define NO_CALLS 1U

/* A `from` of 0 marks an empty slot, but a kernel may give its tasks that return address. */
#define NO_CALLER 1U

/* Unprivileged code cannot mask interrupts, so only Armv6-M relies on that. */
FWPROF_INLINE bool fwprof_claim(struct fwprof_arc *slot, uint32_t from)
{
#ifdef __ARM_ARCH_6M__
    if (slot->from != 0) {
        return false;
    }
    slot->from = from;
    return true;
#else
    uint32_t empty = 0;
    return __atomic_compare_exchange_n(&slot->from, &empty, from, true, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
#endif
}

FWPROF_INLINE void fwprof_drop_call(uint32_t from, uint32_t self)
{
    struct fwprof_dropped *dropped = fwprof_arcs.dropped;
    uint32_t bit = fwprof_callee_bit(self);
    uint32_t hash = fwprof_dropped_arc_hash(from, self);
    dropped->callees[bit / 32] |= 1U << bit % 32;
    dropped->arcs[hash >> 27] |= hash & (0U - hash);
    dropped->calls += ~dropped->calls >> 31;
}

FWPROF_UNINSTRUMENTED uint32_t fwprof_add_arc(uint32_t from, uint32_t self, struct fwprof_arc *slot,
                                              const uint32_t *callee_stack)
{
    if (fwprof_state.status != FWPROF_RUNNING) {
        return 0;
    }
#if FWPROF_THUMB1
    uint32_t caller = fwprof_find_caller(from, self, callee_stack);
    if (caller != from && caller != 0) {
        return caller;
    }
#else
    (void)callee_stack;
#endif
    if (from == 0) {
        return NO_CALLER;
    }

    struct fwprof_arc *reserved = fwprof_arcs.slots;
    uint32_t primask = fwprof_mask_interrupts();
    if (reserved->from != FWPROF_MULTIPLIER) {
        /* The hook announces its table, so that firmware without -pg links none. */
        fwprof_state.arcs = &fwprof_arcs;
        reserved->from = FWPROF_MULTIPLIER;
    } else if (slot == NULL || reserved->count >= fwprof_arcs.capacity) {
        fwprof_drop_call(from, self);
        from = 0;
    } else if (fwprof_claim(slot, from)) {
        slot->count = NO_CALLS;
        FWPROF_BARRIER();
        slot->self = self;
        reserved->count++;
    }
    fwprof_restore_interrupts(primask);
    return from;
}
