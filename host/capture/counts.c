#include "capture/counts.h"

#include "capture/arc_counts.h"
#include "capture/stack_counts.h"

#include <math.h>

/* Fitted so that 95% error bars hold; `make bench` checks that they do. */
#define BLOCK_WEIGHT 0.7
#define CROWDED_WEIGHT 0.5
#define LEAST_WEIGHT 0.15

enum {
    CONTEXTS = 256,
    /* Bounds the cycles that an interrupt adds to the cycle counter and not to the ticks. */
    DRIFT_FOR_A_SAMPLE = 64,
    DRIFT_FOR_A_RESCHEDULE = 512,
};

static bool is_code(const Program *program, uint32_t address)
{
    return address % 2 == 0 && program_function_at(program, address) != PROGRAM_NONE;
}

/* A slot may change hands between the readings of its key and its context. Together they then give
 * an address far from any code, and the key's own context is among those of the other slots. */
static void mend_torn_slots(const Program *program, RuntimeSlot *slots, uint32_t count)
{
    bool seen[CONTEXTS] = {true};
    for (uint32_t i = 0; i < count; i++) {
        seen[slots[i].context] = true;
    }
    for (RuntimeSlot *slot = slots; slot < slots + count; slot++) {
        for (unsigned context = 0; context < CONTEXTS && !is_code(program, slot->address);
             context++) {
            if (seen[context] && is_code(program, fwprof_sample_address(slot->key, context))) {
                slot->context = (uint8_t)context;
                slot->address = fwprof_sample_address(slot->key, context);
            }
        }
    }
}

/* The size of the block of code that this slot serves besides its own address, or 0. */
static uint32_t block_of(const struct fwprof_sample_table *table, uint32_t index, uint32_t key)
{
    uint32_t first_wide = (table->wide_slots - table->slots) / sizeof(struct fwprof_sample);
    bool wide = index >= first_wide;
    uint32_t bits = wide ? FWPROF_WIDE_BITS : FWPROF_NEAR_BITS;
    size_t mask = (wide ? table->wide_mask : table->near_mask) / sizeof(struct fwprof_sample);
    return index == ((key >> bits) & mask) + (wide ? first_wide : 0) ? 1U << bits : 0;
}

/* A neighbour's samples fill a slot up to its limit. Each crowded sample adds about the count of
 * the light slot that took it to the variance, and light slots take them in proportion. */
static void add_table_noise(Profile *profile, uint32_t crowded)
{
    double near_limit = crowded >> FWPROF_NEAR_LIMIT_SHIFT;
    double wide_limit = crowded >> FWPROF_WIDE_LIMIT_SHIFT;
    double light_sum = 1;
    for (guint i = 0; i < profile->samples->len; i++) {
        light_sum +=
            MIN((double)g_array_index(profile->samples, ProfileSample, i).count, wide_limit);
    }
    for (guint i = 0; i < profile->samples->len; i++) {
        ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, i);
        double light = MIN((double)sample->count, wide_limit);
        double shared = sample->block == 1U << FWPROF_NEAR_BITS
                            ? MIN((double)sample->count, near_limit)
                            : light;
        sample->variance = CROWDED_WEIGHT * crowded * light * light / light_sum;
        sample->block_variance = sample->block != 0 ? BLOCK_WEIGHT * shared * shared : 0;
    }
    profile->least_variance = LEAST_WEIGHT * wide_limit * wide_limit;
}

static void add_samples(Profile *profile, const Program *program, const RuntimeLayout *layout,
                        const RuntimeImage *image)
{
    uint32_t count = layout->samples.slot_count;
    RuntimeSlot *slots = g_new(RuntimeSlot, count);
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = runtime_slot(layout, image, i);
    }
    if (image->before.status == FWPROF_RUNNING || image->after.status == FWPROF_RUNNING) {
        mend_torn_slots(program, slots, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (slots[i].count != 0) {
            ProfileSample sample = {.address = slots[i].address,
                                    .count = slots[i].count,
                                    .block = block_of(&layout->samples, i, slots[i].key),
                                    .context = slots[i].context};
            g_array_append_val(profile->samples, sample);
        }
    }
    g_free(slots);
}

/* How far from `before` to `after` the table was, on average, when it was read. */
static double moment_of_reading(const RuntimeLayout *layout, const RuntimeImage *image)
{
    double before = (double)runtime_counter(&image->before, FWPROF_SAMPLES);
    double after = (double)runtime_counter(&image->after, FWPROF_SAMPLES);
    double read = (double)runtime_sample_count(layout, image);
    return after > before ? MAX(0, read - before) / (after - before) : 1;
}

static double between(uint64_t before, uint64_t after, double moment)
{
    return (double)before + ((double)after - (double)before) * moment;
}

static uint64_t counted_cycles(const struct fwprof_state *state)
{
    return state->cycle_faults >> 31 ? 0 : runtime_counter(state, FWPROF_CYCLES);
}

/* SysTick wraps within a flash erase. It counts core cycles, so the cycle counter shows that. */
static double missed_ticks(const RuntimeLayout *layout, const struct fwprof_state *state)
{
    double excess = (double)counted_cycles(state) - (double)runtime_ticks(state);
    double drift = (double)runtime_counter(state, FWPROF_SAMPLES) * DRIFT_FOR_A_SAMPLE +
                   (double)state->reschedules * DRIFT_FOR_A_RESCHEDULE;
    bool missed = layout->clock.timer == RUNTIME_SYSTICK &&
                  excess > drift + layout->clock.greatest_count / 2.0;
    return missed ? excess : 0;
}

static double ticks_in_sampler(const struct fwprof_state *state)
{
    uint64_t chores = runtime_counter(state, FWPROF_SAMPLES) >> FWPROF_CHORE_BITS;
    if (chores == 0) {
        return 0;
    }
    double mean = state->busy / 8.0 / (1 - pow(7.0 / 8, (double)chores));
    return MAX(0, mean) + runtime_restart_ticks(state);
}

static void add_time(Profile *profile, const RuntimeLayout *layout, const RuntimeImage *image)
{
    const struct fwprof_state *before = &image->before;
    const struct fwprof_state *after = &image->after;
    double moment = moment_of_reading(layout, image);
    double missed = missed_ticks(layout, after);
    double ticks = between(runtime_ticks(before), runtime_ticks(after), moment) + missed;
    double blocked = between(runtime_counter(before, FWPROF_BLOCKED),
                             runtime_counter(after, FWPROF_BLOCKED), moment) +
                     missed;
    double period = after->period + runtime_restart_ticks(after);
    profile->blocked = (uint64_t)round(blocked / period);
    profile->seconds = ticks / after->timer_hz;
    profile->sampler_seconds =
        (double)runtime_sample_count(layout, image) * ticks_in_sampler(after) / after->timer_hz;

    /* While it runs, the target adds up its cycles only with its chores. */
    uint64_t since_chores =
        after->status != FWPROF_RUNNING
            ? 0
            : runtime_counter(after, FWPROF_SAMPLES) % (1U << FWPROF_CHORE_BITS);
    double counted_ticks = (double)runtime_ticks(after) + missed - (double)since_chores * period;
    if (counted_ticks > period) {
        profile->cycles = (uint64_t)round((double)counted_cycles(after) * ticks / counted_ticks);
    }
}

Profile *counts_to_profile(const Program *program, const RuntimeLayout *layout,
                           const RuntimeImage *image)
{
    Profile *profile = profile_new();
    add_samples(profile, program, layout, image);
    add_table_noise(profile, image->after.crowded);
    add_time(profile, layout, image);
    if (image->arcs != NULL) {
        arc_counts_add(profile, program, layout, image->arcs);
    }
    if (image->tree != NULL) {
        stack_counts_add(profile, program, image->tree, layout->tree.size, image->after.timer_hz);
    }
    return profile;
}
