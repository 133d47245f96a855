/* The bytes that the runtime and the host share, little-endian. The host finds them by
 * their symbols: `fwprof_state` in RAM; `fwprof_sampling_clock`, `fwprof_samples` and `fwprof_arcs`
 * in flash.
 *
 * A dump is the state, the sample table, the arc table if the state has one, the tree of stacks if
 * the build has one, and a word with the digest of all that. */
#ifndef FWPROF_LAYOUT_H
#define FWPROF_LAYOUT_H

#define FWPROF_LAYOUT_VERSION 1
#define FWPROF_DUMP_MAGIC 0x44505746 /* "FWPD" */
#define FWPROF_DUMP_NAME "profile.fwdump"

/* Drives the random numbers, the hashes and the digest. It is 1 modulo 4, for the longest period,
 * and its first 255 multiples stay 12 MB clear of each other, which sample keys rely on. */
#define FWPROF_MULTIPLIER 0x93D765DD

/* A sample that is not in its own slot may share one with its aligned block of code. */
#define FWPROF_NEAR_BITS 5
#define FWPROF_WIDE_BITS 8

/* They do so while its count is below the number of crowded samples over 2^this. So a small program
 * stays exact, and a large one shares just enough. */
#define FWPROF_NEAR_LIMIT_SHIFT 4
#define FWPROF_WIDE_LIMIT_SHIFT 5
/* Below this limit a slot is light enough for any sample; above it, up to two more are tried. */
#define FWPROF_LIGHT_LIMIT_SHIFT 6

#define FWPROF_CARRY_BIT 2

/* The sampler does its chores once in 2^this samples. */
#define FWPROF_CHORE_BITS 7

/* The address recorded for code in the other TrustZone security state, whose stack is hidden. */
#define FWPROF_OTHER_SECURITY_STATE 0xFFFFFFFE

/* Offsets for the assembly, asserted below. The sampler points at the state's `ticks`. */
#define FWPROF_STATE_GENERATION 12
#define FWPROF_STATE_TICKS 92
#define FWPROF_AT_SAMPLES 4
#define FWPROF_AT_RANDOM 8
#define FWPROF_AT_ON_TIME 20
#define FWPROF_AT_TIMER 24
#define FWPROF_AT_RELOAD 28
#define FWPROF_AT_MULTIPLIER 32
#define FWPROF_AT_SLOTS 36
#define FWPROF_AT_NEAR_MASK 40
#define FWPROF_AT_WIDE_MASK 48
#define FWPROF_AT_WIDE_SLOTS 52
#define FWPROF_AT_SLOT_COUNT 56
#define FWPROF_AT_CONTEXTS 60
#define FWPROF_AT_CROWDED 68

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

/* A pointer on the target, and its 32 bits on the host. */
#if defined __ARM_ARCH_PROFILE && __ARM_ARCH_PROFILE == 'M'
#define FWPROF_POINTER(declaration, name) declaration
#else
#define FWPROF_POINTER(declaration, name) uint32_t name
#endif

enum fwprof_error {
    FWPROF_ERROR_TIMER_IN_USE = 1, /* by other code, or by a profile that is running */
    FWPROF_ERROR_NO_TIMER = 2,     /* it is absent, or its clock is off */
    FWPROF_ERROR_RATE = 3,         /* timer_hz / sample_hz is not within the limits below */
    FWPROF_ERROR_RATE_CHANGED = 4, /* counts at another rate are held: call fwprof_reset() */
    FWPROF_ERROR_PRIORITY = 5,     /* this core has no such priority level */
    FWPROF_ERROR_WRITE = 6,
    FWPROF_ERROR_NO_DEBUGGER = 7
};

#define FWPROF_SHORTEST_PERIOD 200U
#define FWPROF_PERIOD_BITS 23

#define FWPROF_COUNT_OFFSET_SHIFT 16

struct fwprof_clock {
    uint32_t
        version;    /* of this layout; its high half is the offset of the timer's count register */
    uint32_t timer; /* its address; bit 0 of the register there says whether it is on */
    uint32_t greatest_count;
    uint32_t priority; /* the address of its interrupt's priority byte */
    /* Turns the timer on and has it interrupt at once. */
    FWPROF_POINTER(void (*begin)(void), begin);
    /* Turns it off. Returns the ticks since it fell due: negative if it has not. */
    FWPROF_POINTER(int32_t (*end)(void), end);
};

struct fwprof_sample {
    uint32_t key; /* the address plus FWPROF_MULTIPLIER times the context */
    uint32_t count;
};

/* A sample tries its address's slot, its near block's and its wide block's. The near slots come
 * first and the wide ones last; the exact ones, as many as the near, end where the wide begin. The
 * slots are followed by a byte for each: its context, the low byte of the exception number. */
struct fwprof_sample_table {
    uint32_t multiplier;
    FWPROF_POINTER(struct fwprof_sample *slots, slots);
    uint32_t near_mask; /* of a slot's offset in bytes, as is wide_mask */
    FWPROF_POINTER(struct fwprof_sample *exact_slots, exact_slots);
    uint32_t wide_mask;
    FWPROF_POINTER(struct fwprof_sample *wide_slots, wide_slots);
    uint32_t slot_count;
    FWPROF_POINTER(uint8_t *contexts, contexts);
    uint32_t size; /* in bytes, with the contexts */
};

#define FWPROF_SAMPLE_SLOTS(bytes) ((bytes) / 4 * 4 / 9)

/* A slot with FWPROF_CARRY_BIT of `self` flipped counts 2^31s of calls. Slot 0 holds no arc: its
 * `from` is FWPROF_MULTIPLIER while calls are counted, and its `count` is the number of slots
 * taken. */
struct fwprof_arc {
    uint32_t from;
    uint32_t self;
    uint32_t count; /* twice the calls, plus one */
};

/* Follows the slots, and tells of the calls that found no room. */
struct fwprof_dropped {
    uint32_t calls;       /* stops at 2^31 */
    uint32_t callees[32]; /* a bit for each fwprof_callee_bit() */
    uint32_t arcs[32];    /* see fwprof_dropped_arc_hash() */
};

struct fwprof_arc_table {
    FWPROF_POINTER(struct fwprof_arc *slots, slots);
    uint32_t slot_count;
    uint32_t slot_size;
    FWPROF_POINTER(struct fwprof_dropped *dropped, dropped);
    uint32_t capacity;
    uint32_t size; /* in bytes, with `dropped` */
};

/* An eighth stays empty, so that the search for a new arc ends soon. */
#define FWPROF_ARC_CAPACITY(slots) ((slots) - (slots) / 8 - 2)

/* The status is 0 while there are no counts. That of a running profile is unlike junk, since the
 * call hook tests it before the start-up code has cleared RAM. */
#define FWPROF_RUNNING FWPROF_MULTIPLIER
#define FWPROF_STOPPED 1U

/* Counters of more than 32 bits. The low word runs freely, and the high one follows bits 30 and up
 * at leisure. The overlap makes any pair of readings give the right value, without a lock. */
enum fwprof_counter {
    FWPROF_BLOCKED, /* ticks that the sampler could not see into */
    FWPROF_CYCLES,  /* core cycles, up to `last_cycles` */
    FWPROF_TICKS,   /* all other ticks up to the next sample, less `latency` for each sample */
    FWPROF_SAMPLES, /* in the table */
    FWPROF_COUNTERS
};
#define FWPROF_HIGH_SHIFT 30
#define FWPROF_LOW(counter) (FWPROF_COUNTERS + (counter))

/* Profiling stops itself when the high word of FWPROF_SAMPLES gets here: after 20 days at 10 kHz.
 */
#define FWPROF_MOST_SAMPLES_HIGH 16U

struct fwprof_state {
    uint32_t magic;       /* in dumps */
    uint32_t code_digest; /* in dumps: of the halfword at each sampled address of own code */
    uint32_t build;       /* the address of fwprof_sampling_clock, which most changes move */
    uint32_t generation;  /* changes when counts move or go */
    uint32_t status;
    int32_t error; /* of the latest fwprof_start() */
    uint32_t timer_hz;
    uint32_t period; /* the mean, in ticks */

    uint32_t reschedules;    /* starts and late samples; the first few calibrate */
    uint32_t latency;        /* the least ticks from a sample falling due to the timer's reading */
    uint32_t late_limit;     /* the most that counts as on time */
    uint32_t doubtful_count; /* a timer count below this says nothing about lateness */
    uint32_t last_cycles;
    uint32_t unspent; /* while stopped: the ticks to the next sample */

    /* What a new profile clears, up to `random`. */
    FWPROF_POINTER(const struct fwprof_arc_table *arcs, arcs); /* 0 until the call hook has run */
    uint32_t busy; /* ticks from restart to exit: 7/8 of itself plus a sample's, each chore */
    uint32_t cycle_faults; /* bit 31: the cycle counter has stood still or gone back */
    uint32_t counters[2 * FWPROF_COUNTERS]; /* the high words, then the low ones */

    /* In the order in which the sampler loads them. */
    uint32_t random;
    uint32_t spread; /* a gap is `shortest_gap` plus a random fraction of this; see fwprof_gap() */
    uint32_t shortest_gap;
    uint32_t on_time; /* a timer count above this is on time */
    uint32_t timer;
    uint32_t reload;
    struct fwprof_sample_table table;
    uint32_t crowded; /* samples that found no slot of their own or their neighbours' */
};

#define FWPROF_INLINE __attribute__((always_inline, no_instrument_function)) static inline

FWPROF_INLINE uint32_t fwprof_digest(uint32_t digest, uint32_t word)
{
    return (word ^ (digest << 5 | digest >> 27)) * FWPROF_MULTIPLIER;
}

FWPROF_INLINE uint32_t fwprof_sample_address(uint32_t key, uint32_t context)
{
    return key - context * FWPROF_MULTIPLIER;
}

/* Code elsewhere may be in a ROM that faults when read. */
FWPROF_INLINE int fwprof_is_own_code(uint32_t address, uint32_t fwprof_samples_address)
{
    return (address ^ fwprof_samples_address) >> 24 == 0;
}

FWPROF_INLINE uint32_t fwprof_callee_bit(uint32_t self)
{
    return (self >> 2) * FWPROF_MULTIPLIER >> 22;
}

/* Its top 5 bits choose a word of `arcs`, and its lowest set bit is set there. The bits that are
 * set tell how many different arcs there were. */
FWPROF_INLINE uint32_t fwprof_dropped_arc_hash(uint32_t from, uint32_t self)
{
    uint32_t hash = (from + (self >> 2) * FWPROF_MULTIPLIER) * FWPROF_MULTIPLIER;
    return (hash ^ hash >> 16) * FWPROF_MULTIPLIER;
}

#define FWPROF_ASSERT_AT(name, member, offset)                                                     \
    typedef char fwprof_offset_of_##name                                                           \
        [offsetof(struct fwprof_state, member) == FWPROF_STATE_TICKS + (offset) ? 1 : -1]

FWPROF_ASSERT_AT(generation, generation, FWPROF_STATE_GENERATION - FWPROF_STATE_TICKS);
FWPROF_ASSERT_AT(ticks, counters[FWPROF_LOW(FWPROF_TICKS)], 0);
FWPROF_ASSERT_AT(samples, counters[FWPROF_LOW(FWPROF_SAMPLES)], FWPROF_AT_SAMPLES);
FWPROF_ASSERT_AT(random, random, FWPROF_AT_RANDOM);
FWPROF_ASSERT_AT(on_time, on_time, FWPROF_AT_ON_TIME);
FWPROF_ASSERT_AT(timer, timer, FWPROF_AT_TIMER);
FWPROF_ASSERT_AT(reload, reload, FWPROF_AT_RELOAD);
FWPROF_ASSERT_AT(multiplier, table.multiplier, FWPROF_AT_MULTIPLIER);
FWPROF_ASSERT_AT(slots, table.slots, FWPROF_AT_SLOTS);
FWPROF_ASSERT_AT(wide_mask, table.wide_mask, FWPROF_AT_WIDE_MASK);
FWPROF_ASSERT_AT(wide_slots, table.wide_slots, FWPROF_AT_WIDE_SLOTS);
FWPROF_ASSERT_AT(slot_count, table.slot_count, FWPROF_AT_SLOT_COUNT);
FWPROF_ASSERT_AT(contexts, table.contexts, FWPROF_AT_CONTEXTS);
FWPROF_ASSERT_AT(near_mask, table.near_mask, FWPROF_AT_NEAR_MASK);
FWPROF_ASSERT_AT(crowded, crowded, FWPROF_AT_CROWDED);

#endif

#endif
