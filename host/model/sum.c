#include "model/sum.h"

#include "model/error.h"
#include "model/tally.h"

#include <math.h>
#include <string.h>

/* Measured rates of runs with the same setting differ by less than this. */
#define SAME_RATE 0.005
#define ROUNDING 1e-9

/* The profiles of one rate. Their counts add exactly. */
typedef struct {
    double period;
    Profile *total;
    Tally samples;
    Tally arcs;
    Tally blocks;
    Tally histograms;
    Tally frames;
} Group;

struct Sum {
    GPtrArray *groups;
    ProgramSpan code; /* of the latest profile that stated it */
};

static Group *group_new(Profile *first, double period)
{
    Group *group = g_new0(Group, 1);
    group->period = period;
    group->total = first;
    return group;
}

static void group_free(gpointer data)
{
    Group *group = data;
    g_clear_pointer(&group->total, profile_free);
    tally_clear(&group->samples);
    tally_clear(&group->arcs);
    tally_clear(&group->blocks);
    tally_clear(&group->histograms);
    tally_clear(&group->frames);
    g_free(group);
}

static TallyKey sample_key(const void *item)
{
    const ProfileSample *sample = item;
    return (TallyKey){{sample->address, sample->block, sample->context}};
}

static void add_sample(void *total, void *item)
{
    ProfileSample *into = total;
    const ProfileSample *sample = item;
    into->count = profile_add(into->count, sample->count);
    into->variance += sample->variance;
    into->block_variance += sample->block_variance;
}

static TallyKey arc_key(const void *item)
{
    const ProfileArc *arc = item;
    return (TallyKey){{arc->from, arc->self, arc->approximate}};
}

static void add_arc(void *total, void *item)
{
    ProfileArc *into = total;
    into->count = profile_add(into->count, ((const ProfileArc *)item)->count);
}

static TallyKey block_key(const void *item)
{
    return (TallyKey){{((const ProfileBlock *)item)->address}};
}

static void add_block(void *total, void *item)
{
    ProfileBlock *into = total;
    into->count = profile_add(into->count, ((const ProfileBlock *)item)->count);
}

static TallyKey histogram_key(const void *item)
{
    const ProfileHistogram *histogram = item;
    return (TallyKey){{histogram->low, histogram->high, histogram->size}};
}

static void add_histogram(void *total, void *item)
{
    profile_add_histogram(total, item);
}

static double duration(const Profile *profile)
{
    return profile->rate > 0 ? (double)profile_sample_count(profile) / profile->rate
                             : profile->seconds;
}

/* Afterwards the profile has a duration in place of a stated rate. */
static void drop_rate(Profile *profile)
{
    profile->seconds = duration(profile);
    profile->rate = 0;
}

static void add_totals(Profile *total, Profile *part)
{
    if (total->rate != part->rate) {
        drop_rate(total);
        drop_rate(part);
    }
    total->blocked = profile_add(total->blocked, part->blocked);
    total->seconds += part->seconds;
    total->sampler_seconds += part->sampler_seconds;
    /* The cycles of only some of the runs would mislead. */
    total->cycles = total->cycles && part->cycles ? profile_add(total->cycles, part->cycles) : 0;
    total->emulated |= part->emulated;
    total->extra_variance = MAX(total->extra_variance, part->extra_variance);
    total->least_variance += part->least_variance;
    total->counts_calls |= part->counts_calls;
    total->dropped_calls = profile_add(total->dropped_calls, part->dropped_calls);
    total->arc_bytes_needed = MAX(total->arc_bytes_needed, part->arc_bytes_needed);
    g_array_append_vals(total->incomplete, part->incomplete->data, part->incomplete->len);
    for (guint i = 0; i < part->blockers->len; i++) {
        const char *name = g_ptr_array_index(part->blockers, i);
        if (!g_ptr_array_find_with_equal_func(total->blockers, name, g_str_equal, NULL)) {
            g_ptr_array_add(total->blockers, g_strdup(name));
        }
    }
}

static void group_add(Group *group, Profile *part)
{
    Profile *total = group->total;
    add_totals(total, part);
    tally_merge(&group->samples, total->samples, part->samples, sample_key, add_sample);
    tally_merge(&group->arcs, total->arcs, part->arcs, arc_key, add_arc);
    tally_merge(&group->blocks, total->blocks, part->blocks, block_key, add_block);
    tally_merge(&group->histograms, total->histograms, part->histograms, histogram_key,
                add_histogram);
    stacks_add(&total->stacks, &group->frames, &part->stacks);
    profile_free(part);
}

Sum *sum_new(void)
{
    Sum *sum = g_new0(Sum, 1);
    sum->groups = g_ptr_array_new_with_free_func(group_free);
    return sum;
}

void sum_free(Sum *sum)
{
    g_ptr_array_unref(sum->groups);
    g_free(sum);
}

static const char *dimension_of(const Profile *profile)
{
    return profile->dimension[0] != '\0' ? profile->dimension : "seconds";
}

static bool is_other_program(ProgramSpan a, ProgramSpan b)
{
    return a.start < b.end && b.start < a.end && (a.start != b.start || a.end != b.end);
}

bool sum_add(Sum *sum, Profile *profile, GError **error)
{
    if (is_other_program(sum->code, profile->code)) {
        profile_free(profile);
        return model_fail(error, "its code has another size than that of the earlier files, so it "
                                 "is from a different program; report them apart");
    }
    sum->code = profile->code.end > 0 ? profile->code : sum->code;
    double period = profile_period(profile);
    for (guint i = 0; i < sum->groups->len; i++) {
        Group *group = g_ptr_array_index(sum->groups, i);
        if (strcmp(dimension_of(group->total), dimension_of(profile)) != 0) {
            model_fail(error, "it counts %s and the earlier files count %s; report them apart",
                       dimension_of(profile), dimension_of(group->total));
            profile_free(profile);
            return false;
        }
        /* Stated rates are exact, so that any difference between them is meant. */
        double tolerance = profile->rate > 0 && group->total->rate > 0 ? 0 : SAME_RATE;
        if (fabs(period - group->period) <= tolerance * period) {
            group_add(group, profile);
            return true;
        }
    }
    g_ptr_array_add(sum->groups, group_new(profile, period));
    return true;
}

/* Scales counts to whole numbers, passing each rounding error on to the next count. */
typedef struct {
    double weight;
    double carry;
} Scaler;

static void scale(Scaler *scaler, uint64_t *count)
{
    if (*count == 0) {
        return;
    }
    double exact = (double)*count * scaler->weight + scaler->carry;
    double whole = CLAMP(round(exact), 0, 0x1p63);
    scaler->carry = exact - whole;
    *count = (uint64_t)whole;
}

static void scale_profile(Scaler *scaler, Profile *profile)
{
    for (guint i = 0; i < profile->samples->len; i++) {
        ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, i);
        scale(scaler, &sample->count);
        sample->variance *= scaler->weight * scaler->weight;
        sample->block_variance *= scaler->weight * scaler->weight;
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        ProfileHistogram *histogram = &g_array_index(profile->histograms, ProfileHistogram, i);
        for (size_t bucket = 0; bucket < histogram->size; bucket++) {
            scale(scaler, &profile_widen(histogram)[bucket]);
        }
    }
    scale(scaler, &profile->blocked);
    stacks_scale(&profile->stacks, scaler->weight);
    profile->least_variance *= scaler->weight * scaler->weight;
}

/* Brings every group to the mean period, and returns the variance that this adds. Samples of an
 * unknown period are taken to have the mean. */
static double reconcile_rates(GPtrArray *groups)
{
    double samples = 0;
    double time = 0;
    for (guint i = 0; i < groups->len; i++) {
        Group *group = g_ptr_array_index(groups, i);
        drop_rate(group->total);
        group->period = profile_period(group->total);
        if (group->period > 0) {
            samples += (double)profile_sample_count(group->total);
            time += group->period * (double)profile_sample_count(group->total);
        }
    }
    Scaler scaler = {0};
    double variance = 0;
    for (guint i = 0; i < groups->len; i++) {
        Group *group = g_ptr_array_index(groups, i);
        if (group->period > 0) {
            scaler.weight = group->period * samples / time;
            variance += (double)profile_sample_count(group->total) / samples *
                        (scaler.weight * scaler.weight - 1);
            scale_profile(&scaler, group->total);
        } else if (samples > 0) {
            group->total->seconds += (double)profile_sample_count(group->total) * time / samples;
        }
    }
    return variance;
}

Profile *sum_finish(Sum *sum)
{
    Group *first = g_ptr_array_index(sum->groups, 0);
    if (sum->groups->len > 1) {
        double variance = reconcile_rates(sum->groups);
        for (guint i = 1; i < sum->groups->len; i++) {
            Group *group = g_ptr_array_index(sum->groups, i);
            group_add(first, g_steal_pointer(&group->total));
        }
        first->total->extra_variance += variance > ROUNDING ? variance : 0;
    }
    return g_steal_pointer(&first->total);
}
