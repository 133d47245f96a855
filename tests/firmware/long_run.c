/* Skips ahead to where counters outgrow 32 bits, by adding to them what days of running would. */
#include "profiled.h"

#define CALLS 2000
#define NEARLY_FULL (UINT32_MAX - 500)

PROFILED_CLOCK;

APART static void busy(void)
{
    spin(10000);
}

INLINE void add_to_counter(enum fwprof_counter counter, uint64_t amount)
{
    amount += fwprof_state.counters[FWPROF_LOW(counter)];
    fwprof_state.counters[FWPROF_LOW(counter)] = (uint32_t)amount;
    fwprof_state.counters[counter] = (uint32_t)(amount >> FWPROF_HIGH_SHIFT);
}

/* Makes the two slots of busy()'s loop nearly full, and its arc too. */
INLINE void skip_ahead(void)
{
    uint64_t samples = 0;
    for (uint32_t i = 0; i < fwprof_state.table.slot_count; i++) {
        struct fwprof_sample *slot = &fwprof_state.table.slots[i];
        if (slot->count > samples_taken() / 4) {
            samples += NEARLY_FULL - slot->count;
            slot->count = NEARLY_FULL;
        }
    }
    add_to_counter(FWPROF_SAMPLES, samples);
    add_to_counter(FWPROF_TICKS, samples * fwprof_state.period);
    for (uint32_t i = 1; i < fwprof_state.arcs->slot_count; i++) {
        if (fwprof_state.arcs->slots[i].count == 2 * CALLS + 1) {
            fwprof_state.arcs->slots[i].count = UINT32_MAX - 2 * (CALLS / 2 - 1);
        }
    }
}

int main(void)
{
    for (volatile int half = 0; half < 2; half++) {
        CHECK(fwprof_start(BOARD_CPU_HZ, RATE) == 0);
        for (int call = 0; call < CALLS; call++) {
            busy();
        }
        fwprof_stop();
        if (half == 0) {
            skip_ahead();
        }
    }
    return finish_profile();
}
