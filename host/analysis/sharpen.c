#include "analysis/sharpen.h"

#include <math.h>

#define ROUNDING 1e-6

typedef struct {
    double self;
    double variance;
} Estimate;

static Estimate *estimate_from_stacks(const Flat *flat)
{
    const Stacks *stacks = &flat->profile->stacks;
    Estimate *estimates = g_new0(Estimate, flat->program->functions->len);
    for (guint i = 0; i < stacks->frames->len; i++) {
        const StacksFrame *frame = stacks_frame(stacks, i);
        uint32_t function = program_function_at(flat->program, frame->address);
        if (function != PROGRAM_NONE && frame->count > 0) {
            estimates[function].self += frame->count;
            estimates[function].variance +=
                frame->variance + frame->count * MAX(0, stacks->stride - 1);
        }
    }
    return estimates;
}

static void blend(const Profile *profile, FlatRow *row, Estimate stacks)
{
    double table_variance = row->table_variance + profile->least_variance;
    if (table_variance > 0) {
        double weight =
            table_variance / (table_variance + stacks.variance + profile->stacks.least_variance);
        row->self += weight * (stacks.self - row->self);
        row->table_variance -= weight * table_variance;
    }
}

static double sum_functions(const Flat *flat)
{
    double sum = 0;
    for (guint id = 0; id < flat->program->functions->len; id++) {
        sum += flat_row(flat, id)->self;
    }
    return sum;
}

/* Each rounding error is passed on to the next row. */
static void scale_functions(Flat *flat, double scale)
{
    double exact = 0;
    flat->profiler = 0;
    for (guint id = 0; id < flat->program->functions->len; id++) {
        FlatRow *row = flat_row(flat, id);
        double before = round(exact);
        exact += row->self * scale;
        row->self = round(exact) - before;
        flat->profiler += row->kind == FLAT_PROFILER ? row->self : 0;
    }
}

/* They do not if files without stacks were summed in, or if no stack has a frame. */
static bool stacks_cover_samples(const Flat *flat)
{
    double samples = (double)(flat->samples - flat->profile->blocked);
    const Stacks *stacks = &flat->profile->stacks;
    bool has_frames = false;
    for (guint i = 0; i < stacks->frames->len; i++) {
        const StacksFrame *frame = stacks_frame(stacks, i);
        has_frames |=
            frame->count > 0 && program_function_at(flat->program, frame->address) != PROGRAM_NONE;
    }
    return has_frames && fabs(stacks_count(stacks) - samples) <= 1 + ROUNDING * samples;
}

void sharpen_functions(Flat *flat)
{
    if (flat->profile->least_variance <= 0 || !stacks_cover_samples(flat)) {
        return;
    }
    Estimate *estimates = estimate_from_stacks(flat);
    double before = sum_functions(flat);
    for (guint id = 0; id < flat->program->functions->len; id++) {
        blend(flat->profile, flat_row(flat, id), estimates[id]);
    }
    g_free(estimates);
    scale_functions(flat, before / sum_functions(flat));
}
