#include "capture/arc_counts.h"

#include <math.h>
#include <string.h>

/* The estimate of dropped arcs is good to about 14%; this is over three times that. */
#define ESTIMATE_MARGIN 1.5
#define COMFORTABLE_LOAD 0.75

enum {
    CARRY_SHIFT = 31,
    ADVICE_STEP = 256,
};

static bool is_carry(const Program *program, uint32_t self)
{
    uint32_t index = program_function_at(program, self);
    return index != PROGRAM_NONE &&
           program_function(program, index)->hook_return == (self ^ FWPROF_CARRY_BIT);
}

static void add_arc(Profile *profile, const Program *program, const struct fwprof_arc *slot)
{
    ProfileArc arc = {.from = slot->from & ~1U, .self = slot->self & ~1U, .count = slot->count / 2};
    if (is_carry(program, (uint32_t)arc.self)) {
        arc.self ^= FWPROF_CARRY_BIT;
        arc.count <<= CARRY_SHIFT;
    }
    /* A slot that is being claimed lacks some of its words. */
    if (slot->from != 0 && slot->self != 0 && arc.count != 0) {
        g_array_append_val(profile->arcs, arc);
    }
}

static void mark_incomplete(Profile *profile, const Program *program,
                            const struct fwprof_dropped *dropped)
{
    for (uint32_t i = 0; i < program->functions->len; i++) {
        uint64_t self = program_function(program, i)->hook_return;
        uint32_t bit = fwprof_callee_bit((uint32_t)self);
        if (self != 0 && dropped->callees[bit / 32] >> bit % 32 & 1) {
            g_array_append_val(profile->incomplete, self);
        }
    }
}

static double expected_bits(double arcs, double words)
{
    double bits = 0;
    for (int bit = 0; bit < 32; bit++) {
        bits += words * -expm1(-ldexp(arcs / words, -bit - 1));
    }
    return bits;
}

/* The number of different arcs that would set as many bits as are set. */
static double estimate_dropped_arcs(const struct fwprof_dropped *dropped)
{
    int bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(dropped->arcs); i++) {
        bits += __builtin_popcount(dropped->arcs[i]);
    }
    double arcs = 1;
    while (arcs < dropped->calls && expected_bits(arcs, G_N_ELEMENTS(dropped->arcs)) < bits) {
        arcs = ceil(arcs * 1.02);
    }
    return arcs;
}

static uint32_t bytes_needed(const RuntimeLayout *layout, uint32_t used,
                             const struct fwprof_dropped *dropped)
{
    double missing = MIN(dropped->calls, estimate_dropped_arcs(dropped) * ESTIMATE_MARGIN + 2);
    double slots = MAX((used + missing) / COMFORTABLE_LOAD, layout->arcs.slot_count) + 1;
    double bytes = ceil(slots * sizeof(struct fwprof_arc) / ADVICE_STEP) * ADVICE_STEP;
    return (uint32_t)MIN(bytes, UINT32_MAX);
}

void arc_counts_add(Profile *profile, const Program *program, const RuntimeLayout *layout,
                    const uint32_t *words)
{
    const struct fwprof_arc *slots = (const struct fwprof_arc *)words;
    for (uint32_t i = 1; i < layout->arcs.slot_count; i++) {
        add_arc(profile, program, &slots[i]);
    }
    profile->counts_calls = true;

    const struct fwprof_dropped *dropped = (const void *)(slots + layout->arcs.slot_count);
    if (dropped->calls != 0) {
        profile->dropped_calls = dropped->calls;
        profile->arc_bytes_needed = bytes_needed(layout, slots[0].count, dropped);
        mark_incomplete(profile, program, dropped);
    }
}
