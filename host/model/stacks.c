#include "model/stacks.h"

#include <string.h>

/* Far above any real count, and low enough that no sum of them is infinite. */
#define MOST_IN_STACKS 0x1p200

static TallyKey frame_key(const void *item)
{
    const StacksFrame *frame = item;
    return (TallyKey){{frame->address, frame->parent, (uint64_t)frame->context << 8 | frame->end}};
}

void stacks_add(Stacks *total, Tally *tally, const Stacks *part)
{
    total->state = MAX(total->state, part->state);
    total->least_variance += part->least_variance;
    total->seconds += part->seconds;
    total->stride = MAX(total->stride, part->stride);
    uint32_t *places = g_new0(uint32_t, part->frames->len);
    for (guint i = 0; i < part->frames->len; i++) {
        StacksFrame frame = *stacks_frame(part, i);
        frame.parent = frame.parent != PROGRAM_NONE ? places[frame.parent] : PROGRAM_NONE;
        places[i] = tally_find(tally, total->frames, frame_key, frame_key(&frame));
        if (places[i] == total->frames->len) {
            g_array_append_val(total->frames, frame);
        } else {
            stacks_frame(total, places[i])->count += frame.count;
            stacks_frame(total, places[i])->variance += frame.variance;
        }
    }
    g_free(places);
}

void stacks_scale(Stacks *stacks, double weight)
{
    stacks->least_variance *= weight * weight;
    for (guint i = 0; i < stacks->frames->len; i++) {
        stacks_frame(stacks, i)->count *= weight;
        stacks_frame(stacks, i)->variance *= weight * weight;
    }
}

double stacks_count(const Stacks *stacks)
{
    double count = 0;
    for (guint i = 0; i < stacks->frames->len; i++) {
        count += stacks_frame(stacks, i)->count;
    }
    return count;
}

void stacks_count_by_end(const Stacks *stacks, const Program *program, double counts[STACKS_ENDS])
{
    memset(counts, 0, STACKS_ENDS * sizeof *counts);
    uint8_t *ends = g_new0(uint8_t, stacks->frames->len);
    for (guint i = 0; i < stacks->frames->len; i++) {
        const StacksFrame *frame = stacks_frame(stacks, i);
        uint32_t function = program_function_at(program, frame->address);
        if (function == PROGRAM_NONE || !program_function(program, function)->profiler) {
            ends[i] = frame->parent != PROGRAM_NONE ? ends[frame->parent] : frame->end;
        }
        counts[ends[i]] += frame->count;
    }
    g_free(ends);
}

bool stacks_are_valid(const Stacks *stacks)
{
    uint8_t *depths = g_new0(uint8_t, stacks->frames->len);
    bool valid = true;
    for (guint i = 0; valid && i < stacks->frames->len; i++) {
        const StacksFrame *frame = stacks_frame(stacks, i);
        if (frame->parent < i) {
            depths[i] = depths[frame->parent] + 1;
        }
        valid = (frame->parent == PROGRAM_NONE || depths[i] != 0) && frame->end < STACKS_ENDS &&
                MAX(frame->count, frame->variance) <= MOST_IN_STACKS;
    }
    g_free(depths);
    return valid;
}
