/* Call stacks: what the hooks that FWPROF_UNWIND_FLASH() defines lead to. */
#include "runtime.h"
#include "tree.h"
#include "walk.h"

#define EXC_RETURN_PROCESS_STACK 0xCU /* thread mode, and SPSEL */
#define ADDITIONAL_STATE_WORDS 10
#define FRAME_XPSR 7

/* The main stack, as the sampler and then its hook have filled it. */
struct fwprof_sampler_stack {
    uint32_t ticks; /* the sampler's r0 to r3, which it has yet to store */
    uint32_t samples;
    uint32_t random;
    uint32_t r3;
    uint32_t hook_return;
    uint32_t r4_to_r6[3];
    uint32_t r7;
#if !FWPROF_THUMB1
    uint32_t r8_to_r11[4];
#endif
    uint32_t exc_return;
    uint32_t frame[];
};

extern const struct fwprof_tree_place fwprof_stack_tree;

/* Takes two more of the sampler's registers, and gives `ip` back. */
uint32_t fwprof_sample_stack(struct fwprof_sampler_stack *stack, uint32_t ip, uint32_t r6);

/* Weak, since only a dump leads here. */
#pragma weak fwprof_emit

/* The host reads the place from the ELF file, so link-time optimisation must not fold it away. */
FWPROF_INLINE const struct fwprof_tree_place *fwprof_kept_place(void)
{
    const struct fwprof_tree_place *place = &fwprof_stack_tree;
    __asm__("" : "+r"(place));
    return place;
}

FWPROF_UNINSTRUMENTED void fwprof_clear_stacks(void)
{
    const struct fwprof_tree_place *place = fwprof_kept_place();
    struct fwprof_tree *tree = place->tree;
    fwprof_tree_clear(tree, place->size, fwprof_state.random);
    if (tree->status == FWPROF_UNWIND_ABSENT) {
        tree->status = fwprof_walk_check();
    }
}

FWPROF_UNINSTRUMENTED void fwprof_dump_stacks(struct fwprof_sink *sink)
{
    fwprof_emit(sink, fwprof_stack_tree.tree, fwprof_stack_tree.size);
}

/* NULL if it is the other security state's. */
FWPROF_INLINE const uint32_t *fwprof_interrupted_frame(const struct fwprof_sampler_stack *stack)
{
    const uint32_t *frame = stack->frame;
    if ((~stack->exc_return & EXC_RETURN_PROCESS_STACK) == 0) {
        __asm__("mrs %0, psp" : "=r"(frame));
    }
#if __ARM_ARCH >= 8
    uint32_t unusual = stack->exc_return ^ stack->exc_return >> 6; /* as in sampler.inc */
    if (unusual & 1U) {
        return NULL;
    }
    frame += unusual & 0x20U ? ADDITIONAL_STATE_WORDS : 0;
#endif
    return frame;
}

FWPROF_INLINE void fwprof_count_stack(struct fwprof_tree *tree,
                                      const struct fwprof_sampler_stack *stack)
{
    uint16_t ids[FWPROF_WALK_DEPTH + 1];
    uint32_t result = FWPROF_WALK_UNREADABLE;
    uint32_t context = 0;
    const uint32_t *frame = fwprof_interrupted_frame(stack);
    if (__ARM_ARCH < 8 || frame != NULL) {
        result = fwprof_walk(frame, stack->exc_return, stack->r7, ids);
        context = frame[FRAME_XPSR] & ((1U << FWPROF_CONTEXT_BITS) - 1);
    }
    uint16_t *root = &ids[FWPROF_WALK_FRAMES(result)];
    *root = (uint16_t)(context | FWPROF_WALK_END(result) << FWPROF_CONTEXT_BITS);
    fwprof_tree_add(tree, ids, root);
}

/* The timer has wrapped and is not yet restarted, so the schedule rests meanwhile. */
__attribute__((used)) FWPROF_UNINSTRUMENTED uint32_t
fwprof_sample_stack(struct fwprof_sampler_stack *stack, uint32_t ip, uint32_t r6)
{
    struct fwprof_tree *tree = fwprof_stack_tree.tree;
    if (tree->status == FWPROF_UNWIND_GOOD && fwprof_tree_admits(tree, stack->samples)) {
        fwprof_count_stack(tree, stack);
    }
    uint32_t count = FWPROF_THUMB1 ? r6 : stack->r3; /* as the sampler read it */
    uint32_t offset = fwprof_sampling_clock.version >> FWPROF_COUNT_OFFSET_SHIFT;
    uint32_t spent = (count - FWPROF_REGISTER(fwprof_state.timer + offset)) & fwprof_state.reload;
    stack->ticks += spent;
    tree->ticks[1] += __builtin_add_overflow(tree->ticks[0], spent, &tree->ticks[0]);
    return ip;
}
