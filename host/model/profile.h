/* What was counted, by address, whatever it was read from. It knows no names. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include "model/program.h"
#include "model/stacks.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The address of samples that landed in the other TrustZone security state. */
#define PROFILE_OTHER_SECURITY_STATE 0xFFFFFFFEU

typedef struct {
    uint64_t address;
    uint64_t count;
    /* In a full table, addresses share slots. That is fair on average, so it widens the error bar
     * and changes nothing else. It adds this much to the variance of any sum with `count` in it, */
    double variance;
    /* and this, in proportion to the part of the aligned block around `address` that is left out.
     */
    double block_variance;
    uint32_t block;
    uint16_t context; /* the exception number; 0 in thread mode */
} ProfileSample;

typedef struct {
    /* The return address without its Thumb bit. From libfwprof it may also be an EXC_RETURN value
     * (the callee is a handler) or, on Armv6-M, a register's contents (the caller is unknown). */
    uint64_t from;
    uint64_t self; /* an address inside the callee */
    uint64_t count;
    /* `from` is only some address in the caller, as in gmon.out, whose writers round it. */
    bool approximate;
} ProfileArc;

/* The `from` of approximate arcs whose caller was not recorded, as in mon.out. */
#define PROFILE_NO_CALLER 0

/* Equal buckets that together cover [low, high), as in gmon.out. */
typedef struct {
    uint64_t low;
    uint64_t high;
    size_t size; /* the number of buckets */
    /* A count is the sum of these, and either may be NULL: read through profile_count(), and write
     * through profile_widen(). Files' 16-bit counts stay so until they overflow, since widening a
     * million of them would be most of the time of a sum. */
    uint64_t *counts;
    uint16_t *narrow;
} ProfileHistogram;

/* How often a basic block ran. */
typedef struct {
    uint64_t address;
    uint64_t count;
} ProfileBlock;

typedef struct {
    GArray *samples;    /* ProfileSample; an address may repeat */
    GArray *arcs;       /* ProfileArc; a pair may repeat */
    GArray *histograms; /* ProfileHistogram: more samples; add one with profile_histogram() */
    GArray *blocks;     /* ProfileBlock; an address may repeat */
    Stacks stacks;      /* of the same samples, but for the blocked ones */

    /* A file that states its rate sets this and leaves `seconds` 0. Read both through
     * profile_period(). */
    double rate;
    char dimension[16];    /* what `rate` counts samples per; empty for seconds */
    char dimension_letter; /* its abbreviation */
    /* All of the program's code, in a file whose only clue to its build is that; else empty. */
    ProgramSpan code;
    /* Set by summing runs of different rates, whose samples weigh differently: how much that adds
     * to the variance of a share, as a fraction. */
    double extra_variance;
    double least_variance; /* what a full table adds for any row, which may have lost its slots */

    uint64_t blocked;       /* samples that fell due while the sampler could not interrupt */
    GPtrArray *blockers;    /* names of the handlers that the sampler cannot interrupt, if known */
    double seconds;         /* how long profiling ran; see profile_period() for a sample's part */
    double sampler_seconds; /* the part of that spent in the sampling interrupt; 0 if unknown */
    uint64_t cycles;        /* core cycles in that time; 0 if they were not counted */
    bool emulated;          /* the time is an emulator's */

    bool counts_calls;      /* false: no call hook ran, so `arcs` says nothing */
    uint64_t dropped_calls; /* calls that found no room in the arc table */
    GArray *incomplete;     /* uint64_t: an address inside each callee that may have lost calls */
    uint32_t arc_bytes_needed; /* the FWPROF_ARC_RAM that would have held them all */
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Adds a histogram of `size` empty buckets, and returns them. */
uint64_t *profile_histogram(Profile *profile, uint64_t low, uint64_t high, size_t size);

/* Counts stop at their largest value rather than wrap. */
static inline uint64_t profile_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t profile_count(const ProfileHistogram *histogram, size_t bucket)
{
    return profile_add(histogram->counts != NULL ? histogram->counts[bucket] : 0,
                       histogram->narrow != NULL ? histogram->narrow[bucket] : 0);
}

/* The buckets, as `counts`. */
uint64_t *profile_widen(ProfileHistogram *histogram);

/* Adds the counts of a histogram that has the same buckets. */
void profile_add_histogram(ProfileHistogram *total, const ProfileHistogram *part);

/* The addresses whose samples go to a bucket; never empty. */
ProgramSpan profile_bucket(const ProfileHistogram *histogram, size_t bucket,
                           const Program *program);

/* Every sample: those with an address, those in histograms and the blocked ones. */
uint64_t profile_sample_count(const Profile *profile);

/* The seconds (or other dimension) that a sample stands for; 0 if that is unknown. */
double profile_period(const Profile *profile);

static inline bool profile_has_stacks(const Profile *profile)
{
    return profile->stacks.state == STACKS_SAMPLED;
}

/* Whether an arc's `from` is an EXC_RETURN value, so that the core made the call. */
static inline bool profile_is_exception_return(uint64_t from)
{
    return from >= 0xFFFFFF80U && from <= 0xFFFFFFFDU;
}

#endif
