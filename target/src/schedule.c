/* Time: when samples fall due, what becomes of those that the sampler could not take, and the
 * counters that outgrow a word. */
#include "runtime.h"

#define CALIBRATIONS 8U

/* Short, since nothing is sampled meanwhile, but longer than the sampler's way out. It is varied,
 * so that one handler cannot block every reading. */
#define CALIBRATION_GAP(round) (128U + (round)*32)

/* Thumb-1 is nearer to its bound on a sample's time, and Thumb-2 to that on flash. */
#if FWPROF_THUMB1
#define HELPER FWPROF_INLINE
#else
#define HELPER FWPROF_OUT_OF_LINE static
#endif

/* Publishes a counter that has grown by `amount`, and by what the sampler has added to it. */
HELPER uint32_t fwprof_advance(uint32_t *high, uint32_t amount)
{
    uint32_t low = high[FWPROF_COUNTERS] += amount;
    return *high += (low - (*high << FWPROF_HIGH_SHIFT)) >> FWPROF_HIGH_SHIFT;
}

HELPER void fwprof_keep_time(struct fwprof_state *state)
{
#if !FWPROF_THUMB1
    uint32_t now = FWPROF_DWT_CYCCNT;
    uint32_t cycles = now - state->last_cycles;
    state->last_cycles = now;
    /* A debugger may turn the counter off, and firmware may set it back. */
    state->cycle_faults |= cycles - 1;
    fwprof_advance(&state->counters[FWPROF_CYCLES], cycles);
#endif
    fwprof_advance(&state->counters[FWPROF_TICKS], 0);
}

/* The gap that the sampler makes of the latest random number. */
FWPROF_INLINE uint32_t fwprof_gap(const struct fwprof_state *state)
{
#if FWPROF_THUMB1
    return state->shortest_gap + ((state->random >> 16) * state->spread >> (state->spread & 0xFFU));
#else
    return state->shortest_gap + (uint32_t)((uint64_t)state->random * state->spread >> 32);
#endif
}

FWPROF_OUT_OF_LINE void fwprof_catch_up(struct fwprof_state *state, uint32_t late)
{
    int32_t overdue = (int32_t)(late - state->unspent);

    /* The schedule goes on through blocked time, or the code that follows it would be sampled
     * unfairly. After two periods it has forgotten its phase, so the rest needs no drawing. */
    int32_t left = (int32_t)(2 * state->period);
    if (overdue < left) {
        left = overdue;
    }
    while (left >= 0) {
        state->random = (state->random + 1) * FWPROF_MULTIPLIER;
        left -= (int32_t)fwprof_gap(state);
    }
    state->unspent = (uint32_t)-left;
    fwprof_advance(&state->counters[FWPROF_BLOCKED], (uint32_t)(overdue - left));
    fwprof_keep_time(state);
}

/* Learns how late an undisturbed sample can be. The first reading is taken with cold caches, so it
 * covers their misses; the others cap it, in case it was blocked. */
FWPROF_INLINE void fwprof_calibrate(struct fwprof_state *state, uint32_t late)
{
    if (state->reschedules == 1) {
        state->late_limit = late + late / 4 + 1;
    } else if (late >= state->latency) {
        return;
    }
    state->latency = late;
    if (state->late_limit > late * 4 + 2) {
        state->late_limit = late * 4 + 2;
    }
}

FWPROF_UNINSTRUMENTED uint32_t fwprof_reschedule(struct fwprof_state *state, uint32_t late)
{
    fwprof_catch_up(state, state->reload - late < state->doubtful_count ? 0 : late);
    if (state->reschedules++ < CALIBRATIONS) {
        fwprof_calibrate(state, late);
        return CALIBRATION_GAP(state->reschedules);
    }
    /* The timer must not expire before the sampler has left. */
    uint32_t gap = state->unspent + state->late_limit;
    state->counters[FWPROF_LOW(FWPROF_TICKS)] += state->late_limit;
    state->unspent = 0;
    state->on_time = state->reload - state->late_limit;
    return gap;
}

FWPROF_UNINSTRUMENTED void fwprof_do_chores(struct fwprof_state *state, uint32_t count)
{
    state->busy += fwprof_gap(state) - count - state->busy / 8;
    fwprof_keep_time(state);
    if (fwprof_advance(&state->counters[FWPROF_SAMPLES], 0) == FWPROF_MOST_SAMPLES_HIGH) {
        fwprof_stop();
    }
}
