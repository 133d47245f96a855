/* What the runtime's files share. */
#ifndef FWPROF_RUNTIME_H
#define FWPROF_RUNTIME_H

/* Armv6-M and Armv8-M Baseline: eight usable registers, no long multiply and no cycle counter. */
#if __ARM_ARCH_ISA_THUMB == 1
#define FWPROF_THUMB1 1
#else
#define FWPROF_THUMB1 0
#endif

#ifdef __ARM_BIG_ENDIAN
#error "libfwprof needs a little-endian core"
#endif

#ifdef __ASSEMBLER__

#include "fwprof_layout.h"

#else

#undef FWPROF_DISABLE
#include "fwprof.h"

#include <stdbool.h>

extern struct fwprof_state fwprof_state;
extern const struct fwprof_clock fwprof_sampling_clock;
extern const struct fwprof_sample_table fwprof_samples;
extern const struct fwprof_arc_table fwprof_arcs;

#define FWPROF_REGISTER(address) (*(volatile uint32_t *)(address))
#define FWPROF_DEMCR FWPROF_REGISTER(0xE000EDFCU)
#define FWPROF_DEMCR_TRCENA (1U << 24)
#define FWPROF_DWT_CYCCNT FWPROF_REGISTER(0xE0001004U)

typedef uint32_t __attribute__((may_alias)) fwprof_word;

#define FWPROF_OUT_OF_LINE FWPROF_UNINSTRUMENTED __attribute__((noinline))

/* Keeps the compiler from moving memory accesses across it. A core sees its own in order. */
#define FWPROF_BARRIER() __asm__ volatile("" ::: "memory")

/* The linker makes nothing of a direct call to an absent weak function. In C, -mlong-calls would
 * make it a call to address 0. */
#define FWPROF_CALL_IF_LINKED(function) ".weak " #function "\n bl " #function
#define FWPROF_CALL_CLOBBERS "r1", "r2", "r3", "ip", "lr", "cc", "memory"

FWPROF_INLINE uint32_t fwprof_mask_interrupts(void)
{
    uint32_t primask;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(primask)::"memory");
    return primask;
}

FWPROF_INLINE void fwprof_restore_interrupts(uint32_t primask)
{
    __asm__ volatile("msr primask, %0" ::"r"(primask) : "memory");
}

/* control.c */

/* Once RAM has been cleared, only a running status has its top bit set. */
FWPROF_INLINE bool fwprof_is_running(void)
{
    return (int32_t)fwprof_state.status < 0;
}

/* fwprof_stop(), and whether that stopped anything. */
FWPROF_INLINE bool fwprof_pause(void)
{
    bool was_running = fwprof_is_running();
    fwprof_stop();
    return was_running;
}

/* Goes on after that. */
void fwprof_resume(void);

/* dump.c */

/* Adds one or more whole words to a dump. */
void fwprof_emit(struct fwprof_sink *sink, const void *data, uint32_t size);

/* schedule.c */

/* Accounts for the samples that fell due in the `late` ticks since the timer expired, and leaves
 * the ticks to the next one in `unspent`. */
void fwprof_catch_up(struct fwprof_state *state, uint32_t late);

/* The sampler's way with a late interrupt, or the first after a start. Returns the next gap. */
uint32_t fwprof_reschedule(struct fwprof_state *state, uint32_t late);

/* What the sampler does now and then, with the timer's present count. */
void fwprof_do_chores(struct fwprof_state *state, uint32_t count);

/* For the call hook: arcs.c and prologue.c */

/* Makes room for an arc in `slot`, which the hook found empty, or notes that there is none. Returns
 * the `from` with which the hook should try again, or 0. Thumb-2 passes no `callee_stack`. */
uint32_t fwprof_add_arc(uint32_t from, uint32_t self, struct fwprof_arc *slot,
                        const uint32_t *callee_stack);

/* Thumb-1: the return address of a callee whose prologue may have overwritten `from`. */
uint32_t fwprof_find_caller(uint32_t from, uint32_t self, const uint32_t *callee_stack);

#endif

#endif
