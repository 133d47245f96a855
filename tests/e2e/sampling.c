/* Samples land where the emulator's instruction counter says that the time went. */
#include "support/check.h"
#include "support/truth.h"

#include <string.h>

#define M3 "mps2-an385"
#define M0 "microbit"
#define M33 "mps2-an505"
#define SECONDS_AN_INSTRUCTION 32e-9

/* Over three times the sampling noise of these runs, in points. */
#define TOLERANCE 1.5

static void assert_share(const Truth *truth, const char *function, double least)
{
    assert_true(truth_share(truth, function) > least);
    assert_near(truth_sampled_share(truth, "name", function), truth_share(truth, function),
                TOLERANCE);
}

static void assert_duration(const Truth *truth, double rate)
{
    double seconds = (double)truth->counts->total * SECONDS_AN_INSTRUCTION;
    assert_near(reports_number(truth->report, "seconds"), seconds, seconds * 0.005);
    assert_near(reports_number(truth->report, "samples"), seconds * rate, seconds * rate * 0.02);
}

static void check_everywhere(const char *board, const char *flags)
{
    rig_build(.board = board, .sources = "everywhere.c", .flags = flags, .fwprof = true);
    g_autoptr(Truth) truth = truth_measure(.board = board);
    const char *const functions[] = {"in_flash", "in_ram", "on_process_stack", "with_float_state"};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        assert_share(truth, functions[i], 5);
    }
    uint32_t rom = rig_symbol(RIG_DEFAULT_ELF, "boot_rom");
    double in_rom = 200.0 * (double)rig_counts_at(truth->counts, rom) / (double)truth->instructions;
    assert_true(in_rom > 3);
    assert_near(truth_sampled_share(truth, "kind", "unknown"), in_rom, TOLERANCE);
    assert_near(truth_errors(truth).worst, 0, TOLERANCE);
    assert_near(truth_sampled_share(truth, "kind", "blocked"), 0, 0.05);
    assert_duration(truth, 10000);
}

static void systick_is_right_on_every_core_stack_and_memory(void **state)
{
    (void)state;
    for (size_t i = 0; i < RIG_BOARD_COUNT; i++) {
        check_everywhere(rig_boards[i], "");
    }
}

static void a_spare_timer_is_as_right(void **state)
{
    (void)state;
    check_everywhere(M3, "-DUSE_CMSDK");
    check_everywhere(M33, "-DUSE_CMSDK");
    check_everywhere(M3, "-DUSE_CMSDK -mcpu=cortex-m0 -L\"$BUILD\"/lib/cortex-m0");
}

#define BASELINE "-mcpu=cortex-m23 -mfloat-abi=soft -mfpu=auto -L\"$BUILD\"/lib/cortex-m23"

static void the_other_security_state_has_its_own_row(void **state)
{
    (void)state;
    const char *const flags[] = {"", BASELINE};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        rig_build(.board = M33, .sources = "trustzone.c", .flags = flags[i], .fwprof = true);
        g_autoptr(Truth) truth = truth_measure(.board = M33);
        assert_share(truth, "secure_work", 70);
        assert_near(truth_sampled_share(truth, "kind", "other_security_state"), 25, TOLERANCE);
    }
    check_everywhere(M33, BASELINE);
}

static void low_rates_are_kept(void **state)
{
    (void)state;
    rig_build(.board = M0, .sources = "everywhere.c", .flags = "-DRATE=200 -DROUNDS=9000",
              .fwprof = true);
    g_autoptr(Truth) truth = truth_measure(.board = M0);
    double seconds = (double)truth->counts->total * SECONDS_AN_INSTRUCTION;
    assert_near(reports_number(truth->report, "seconds"), seconds, seconds * 0.002);
    assert_near(reports_number(truth->report, "rate"), 200, 8);
}

static void work_locked_to_the_rate_is_seen(void **state)
{
    (void)state;
    const char *const boards[] = {M3, M0};
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        rig_build(.board = boards[i], .sources = "locked.c", .flags = "-DSAMPLES=15000",
                  .fwprof = true);
        g_autoptr(Truth) truth = truth_measure(.board = boards[i]);
        assert_near(truth_sampled_share(truth, "name", "control_loop"), 40, TOLERANCE);
        assert_near(truth_sampled_share(truth, "name", "telemetry"), 10, TOLERANCE);
    }
}

static void a_full_table_adds_only_noise(void **state)
{
    (void)state;
    const char *const boards[] = {M3, M0};
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        rig_build(.board = boards[i], .sources = "library_mix.c", .libc = RIG_NEWLIB,
                  .flags = "-DRATE=40000 -DBURST=150 -lm", .fwprof = true);
        g_autoptr(Truth) truth = truth_measure(.board = boards[i]);
        TruthErrors errors = truth_errors(truth);
        assert_true(truth_distinct_addresses(truth) > 2000);
        assert_near(errors.worst, 0, 2);
        assert_true(errors.rows > 10 && errors.covered >= errors.rows * 0.85);
    }
}

static void check_blocked(const char *board, const char *flags, bool blocked)
{
    rig_build(.board = board, .sources = "blocking.c", .flags = flags, .fwprof = true);
    g_autoptr(Truth) truth = truth_measure(.board = board);
    /* A handler keeps its pace, so the sampler's time comes out of the rest. */
    truth->waiting = strstr(flags, "HANDLER") != NULL ? "main" : NULL;
    double share = truth_share(truth, "blocking");
    assert_true(share > 20);
    assert_near(truth_sampled_share(truth, "kind", "blocked"), blocked ? share : 0, TOLERANCE);
    assert_near(truth_sampled_share(truth, "name", "blocking"), blocked ? 0 : share, TOLERANCE);
    double just_after = truth_share(truth, "just_after");
    double rest = just_after + truth_share(truth, "later");
    assert_near(truth_sampled_share(truth, "name", "just_after"), just_after / rest * (100 - share),
                TOLERANCE);
    double seconds = (double)truth->counts->total * SECONDS_AN_INSTRUCTION;
    assert_near(reports_number(truth->report, "seconds"), seconds, seconds * 0.005);
}

static void masked_time_is_a_blocked_row_of_its_size(void **state)
{
    (void)state;
    /* A quarter of a period, about one, three, and hundreds. */
    check_blocked(M3, "-DBLOCK_TURNS=400", true);
    check_blocked(M3, "-DBLOCK_TURNS=1600", true);
    check_blocked(M0, "-DBLOCK_TURNS=400", true);
    check_blocked(M0, "-DBLOCK_TURNS=5000", true);
    check_blocked(M3, "-DBLOCK_TURNS=5000 -DUSE_CMSDK", true);
    check_blocked(M3, "-DBLOCK_TURNS=1000000", true);
}

static void only_handlers_of_its_priority_block_the_sampler(void **state)
{
    (void)state;
    check_blocked(M3, "-DHANDLER_PRIORITY=0", true);
    check_blocked(M0, "-DHANDLER_PRIORITY=0 -DBLOCK_TURNS=3000", true);
    check_blocked(M3, "-DHANDLER_PRIORITY=0x40", false);
    check_blocked(M3, "-DUSE_BASEPRI", false);
    /* QEMU gives the M0 two priority bits, so level 2 is 0x80. */
    check_blocked(M0, "-DSAMPLER_LEVEL=2 -DHANDLER_PRIORITY=0x40 -DBLOCK_TURNS=3000", true);
    check_blocked(M0, "-DSAMPLER_LEVEL=2 -DHANDLER_PRIORITY=0xC0", false);
}

int main(void)
{
    command_enter_scratch("sampling");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(systick_is_right_on_every_core_stack_and_memory),
        cmocka_unit_test(a_spare_timer_is_as_right),
        cmocka_unit_test(the_other_security_state_has_its_own_row),
        cmocka_unit_test(low_rates_are_kept),
        cmocka_unit_test(work_locked_to_the_rate_is_seen),
        cmocka_unit_test(a_full_table_adds_only_noise),
        cmocka_unit_test(masked_time_is_a_blocked_row_of_its_size),
        cmocka_unit_test(only_handlers_of_its_priority_block_the_sampler),
    };
    return cmocka_run_group_tests_name("sampling", tests, NULL, NULL);
}
