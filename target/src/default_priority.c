/* In a file of its own, so that it costs nothing when the firmware has its own setting. */
#include "runtime.h"

FWPROF_UNINSTRUMENTED __attribute__((weak)) int fwprof_take_priority(void)
{
    uint32_t byte = fwprof_sampling_clock.priority;
#if FWPROF_THUMB1
    /* These cores take only whole words. */
    FWPROF_REGISTER(byte & ~3U) &= ~(0xFFU << byte % 4 * 8);
#else
    *(volatile uint8_t *)byte = 0;
#endif
    return 0;
}
