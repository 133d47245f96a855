#include "model/profile.h"

#define BLOCK 64 /* buckets that are added at once */

static void clear_histogram(gpointer histogram)
{
    g_free(((ProfileHistogram *)histogram)->counts);
    g_free(((ProfileHistogram *)histogram)->narrow);
}

Profile *profile_new(void)
{
    Profile *profile = g_new0(Profile, 1);
    profile->samples = g_array_new(FALSE, FALSE, sizeof(ProfileSample));
    profile->arcs = g_array_new(FALSE, FALSE, sizeof(ProfileArc));
    profile->histograms = g_array_new(FALSE, FALSE, sizeof(ProfileHistogram));
    g_array_set_clear_func(profile->histograms, clear_histogram);
    profile->blocks = g_array_new(FALSE, FALSE, sizeof(ProfileBlock));
    profile->stacks.frames = g_array_new(FALSE, FALSE, sizeof(StacksFrame));
    profile->blockers = g_ptr_array_new_with_free_func(g_free);
    profile->incomplete = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    return profile;
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->samples);
    g_array_unref(profile->arcs);
    g_array_unref(profile->histograms);
    g_array_unref(profile->blocks);
    g_array_unref(profile->stacks.frames);
    g_ptr_array_unref(profile->blockers);
    g_array_unref(profile->incomplete);
    g_free(profile);
}

uint64_t *profile_histogram(Profile *profile, uint64_t low, uint64_t high, size_t size)
{
    ProfileHistogram histogram = {low, high, size, g_new0(uint64_t, size), NULL};
    g_array_append_val(profile->histograms, histogram);
    return histogram.counts;
}

/* Moves the buckets from `first` to `end` out of `narrow`. */
static void spill(ProfileHistogram *histogram, size_t first, size_t end)
{
    if (histogram->counts == NULL) {
        histogram->counts = g_new0(uint64_t, histogram->size);
    }
    for (size_t i = first; histogram->narrow != NULL && i < end; i++) {
        histogram->counts[i] = profile_count(histogram, i);
        histogram->narrow[i] = 0;
    }
}

uint64_t *profile_widen(ProfileHistogram *histogram)
{
    spill(histogram, 0, histogram->size);
    g_clear_pointer(&histogram->narrow, g_free);
    return histogram->counts;
}

/* The loops have a fixed length and no branches, so that compilers vectorise them. */
static bool add_block(uint16_t *restrict total, const uint16_t *restrict part)
{
    uint16_t overflows = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        overflows |= (uint16_t)(total[i] + part[i]) < part[i];
    }
    if (overflows != 0) {
        return false;
    }
    for (size_t i = 0; i < BLOCK; i++) {
        total[i] = (uint16_t)(total[i] + part[i]);
    }
    return true;
}

void profile_add_histogram(ProfileHistogram *total, const ProfileHistogram *part)
{
    bool narrow = total->narrow != NULL && part->counts == NULL;
    for (size_t first = 0; first < total->size; first += BLOCK) {
        size_t end = MIN(first + BLOCK, total->size);
        if (narrow && end - first == BLOCK &&
            add_block(total->narrow + first, part->narrow + first)) {
            continue;
        }
        spill(total, first, end);
        for (size_t i = first; i < end; i++) {
            total->counts[i] = profile_add(total->counts[i], profile_count(part, i));
        }
    }
}

/* Samplers round an address's bucket down, so a bucket's first address is rounded up. That matters
 * in OpenOCD's files, whose buckets are a hair over 2 bytes wide. */
static uint64_t bucket_start(const ProfileHistogram *histogram, size_t bucket, uint64_t width,
                             bool even)
{
    uint64_t spare = histogram->high - histogram->low - width * histogram->size;
    uint64_t start = histogram->low + width * bucket +
                     (spare != 0 ? (spare * bucket + histogram->size - 1) / histogram->size : 0);
    return MIN(start + (even && start < UINT64_MAX ? start % 2 : 0), UINT64_MAX - 1);
}

ProgramSpan profile_bucket(const ProfileHistogram *histogram, size_t bucket, const Program *program)
{
    uint64_t width = (histogram->high - histogram->low) / histogram->size;
    bool even = program->machine == PROGRAM_MACHINE_ARM && width >= 2; /* as its instructions are */
    uint64_t start = bucket_start(histogram, bucket, width, even);
    return (ProgramSpan){start, MAX(bucket_start(histogram, bucket + 1, width, even), start + 1),
                         0};
}

uint64_t profile_sample_count(const Profile *profile)
{
    uint64_t total = profile->blocked;
    for (guint i = 0; i < profile->samples->len; i++) {
        total = profile_add(total, g_array_index(profile->samples, ProfileSample, i).count);
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        const ProfileHistogram *histogram =
            &g_array_index(profile->histograms, ProfileHistogram, i);
        for (size_t bucket = 0; bucket < histogram->size; bucket++) {
            total = profile_add(total, profile_count(histogram, bucket));
        }
    }
    return total;
}

double profile_period(const Profile *profile)
{
    if (profile->rate > 0) {
        return 1 / profile->rate;
    }
    uint64_t count = profile_sample_count(profile);
    return count > 0 ? MAX(0, profile->seconds - profile->stacks.seconds) / (double)count : 0;
}
