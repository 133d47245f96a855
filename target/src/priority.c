/* FWPROF_PRIORITY(). */
#include "runtime.h"

FWPROF_UNINSTRUMENTED int fwprof_take_priority_level(uint32_t level)
{
    volatile uint32_t *word = &FWPROF_REGISTER(fwprof_sampling_clock.priority & ~3U);
    uint32_t shift = fwprof_sampling_clock.priority % 4 * 8;
    uint32_t before = *word;
    /* A core keeps only the bits that it implements, which are the highest. */
    *word = before | 0xFFU << shift;
    uint32_t priority = level * (0x100U - (*word >> shift & 0xFFU));
    if (level > 0xFFU || priority > 0xFFU) {
        *word = before;
        return FWPROF_ERROR_PRIORITY;
    }
    *word = (before & ~(0xFFU << shift)) | priority << shift;
    /* A handler above the sampler can hold it up until SysTick has wrapped to the gap that it was
     * given, and not to its greatest count. That would look like a very long block. */
    fwprof_state.doubtful_count = level != 0 ? fwprof_state.period * 3 / 2 : 0;
    return 0;
}
