/* Reading a target that changes meanwhile. Its RAM is that of a real run, and each test disturbs it
 * at a chosen read, which no real probe could be timed to do. */
#include "device/snapshot.h"
#include "capture/counts.h"
#include "model/file.h"
#include "support/check.h"
#include "support/rig.h"
#include "symbols/symbols.h"

#include <string.h>

typedef struct Target Target;

struct Target {
    Link link;
    Program *program;
    RuntimeLayout layout;
    struct fwprof_state state;
    struct fwprof_sample *slots;
    unsigned reads;
    void (*disturb)(Target *target); /* before each read */
};

static bool read_target(Link *link, uint32_t address, uint32_t *words, size_t count, GError **error)
{
    (void)error;
    Target *target = (Target *)link;
    target->reads++;
    if (target->disturb != NULL) {
        target->disturb(target);
    }
    bool is_state = address == target->layout.state_address;
    assert_true(is_state || address == target->layout.samples.slots);
    memcpy(words, is_state ? (void *)&target->state : target->slots, count * sizeof *words);
    return true;
}

static int run_firmware(void **state)
{
    (void)state;
    command_enter_scratch("snapshot");
    rig_build(.board = "mps2-an385", .sources = "everywhere.c", .flags = "-DROUNDS=300",
              .fwprof = true);
    command_free(rig_run(.board = "mps2-an385"));
    return 0;
}

static int load_target(void **state)
{
    Target *target = *state = g_new0(Target, 1);
    target->link.read = read_target;
    target->program = symbols_load(RIG_DEFAULT_ELF, PROGRAM_BASICS, NULL);
    assert_true(runtime_locate(target->program, &target->layout, NULL));
    g_autoptr(GBytes) dump = file_load(FWPROF_DUMP_NAME, "", NULL);
    const struct fwprof_state *dumped = g_bytes_get_data(dump, NULL);
    target->state = *dumped;
    target->state.status = FWPROF_RUNNING;
    target->slots = g_memdup2(dumped + 1, target->layout.samples.size);
    return 0;
}

static int free_target(void **state)
{
    Target *target = *state;
    program_free(target->program);
    g_free(target->slots);
    g_free(target);
    return 0;
}

static void take_samples(Target *target)
{
    target->slots[0].count += 100;
    target->state.counters[FWPROF_LOW(FWPROF_SAMPLES)] += 100;
    target->state.counters[FWPROF_LOW(FWPROF_TICKS)] += 100 * target->state.period;
}

static Profile *profile_of(Target *target)
{
    g_autoptr(RuntimeImage) image = snapshot_take(&target->link, &target->layout, NULL);
    assert_non_null(image);
    return counts_to_profile(target->program, &target->layout, image);
}

static void the_duration_is_that_of_the_samples_read(void **state)
{
    Target *target = *state;
    g_autoptr(Profile) still = profile_of(target);
    target->disturb = take_samples;
    g_autoptr(Profile) rolling = profile_of(target);
    assert_int_equal(profile_sample_count(rolling), profile_sample_count(still) + 200);
    assert_near(rolling->seconds, still->seconds + 200 / 10000.0, 0.0002);
}

static void reset_during_first_attempt(Target *target)
{
    target->state.status = target->reads == 1 ? 0 : FWPROF_RUNNING;
}

static void reset_at_every_read(Target *target)
{
    target->state.generation++;
}

static void read_zeros(Target *target)
{
    memset(target->slots, 0, target->layout.samples.size);
}

static void assert_refused(Target *target, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(snapshot_take(&target->link, &target->layout, &error));
    assert_contains(error->message, cause);
}

static void a_disturbed_reading_is_repeated_or_refused(void **state)
{
    Target *target = *state;
    target->disturb = reset_during_first_attempt;
    profile_free(profile_of(target));
    target->disturb = reset_at_every_read;
    assert_refused(target, "reset during every reading");
    target->disturb = read_zeros;
    assert_refused(target, "never add up");
}

static void a_slot_that_changed_hands_keeps_a_real_address(void **state)
{
    Target *target = *state;
    g_autoptr(Profile) whole = profile_of(target);
    uint8_t *contexts = (uint8_t *)(target->slots + target->layout.samples.slot_count);
    unsigned torn = 0;
    for (uint32_t i = 0; torn == 0 && i < target->layout.samples.slot_count; i++) {
        torn += contexts[i] != 0;
        contexts[i] = 0;
    }
    assert_int_equal(torn, 1);
    g_autoptr(Profile) mended = profile_of(target);
    for (guint i = 0; i < whole->samples->len; i++) {
        assert_int_equal(g_array_index(mended->samples, ProfileSample, i).address,
                         g_array_index(whole->samples, ProfileSample, i).address);
    }
}

static void wide_counters_read_right_whichever_word_is_older(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 100000; trial++) {
        uint64_t value = (uint64_t)g_rand_int(random) << g_rand_int_range(random, 0, 29);
        /* The high word is from up to two of its steps earlier, or half a step later. */
        int64_t skew = (int64_t)g_rand_double_range(random, -0x1p31, 0x1p29);
        struct fwprof_state counters = {0};
        counters.counters[FWPROF_TICKS] =
            (uint32_t)(MAX(0, (int64_t)value + skew) >> FWPROF_HIGH_SHIFT);
        counters.counters[FWPROF_LOW(FWPROF_TICKS)] = (uint32_t)value;
        assert_int_equal(runtime_counter(&counters, FWPROF_TICKS), value);
    }
}

#define ON_A_NEW_TARGET(test) cmocka_unit_test_setup_teardown(test, load_target, free_target)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_NEW_TARGET(the_duration_is_that_of_the_samples_read),
        ON_A_NEW_TARGET(a_disturbed_reading_is_repeated_or_refused),
        ON_A_NEW_TARGET(a_slot_that_changed_hands_keeps_a_real_address),
        cmocka_unit_test(wide_counters_read_right_whichever_word_is_older),
    };
    return cmocka_run_group_tests_name("snapshot", tests, run_firmware, NULL);
}
