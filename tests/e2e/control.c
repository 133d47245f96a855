/* Starting, stopping, resetting and dumping; and what libfwprof costs firmware that links it. */
#include "support/check.h"
#include "support/footprint.h"
#include "support/reports.h"
#include "support/rig.h"

#define M3 "mps2-an385"
#define M0 "microbit"
#define FLAT "flat --elf app.elf profile.fwdump"

static const char *const BOARDS[] = {M3, M0};

static Command *play(const char *board, const char *scenario)
{
    g_autofree char *flags = g_strconcat("-pg -DSCENARIO=", scenario, NULL);
    rig_build(.board = board, .sources = "control.c", .flags = flags, .fwprof = true);
    command_do("rm -f profile.fwdump");
    Command *run = rig_run(.board = board, .seed = 3);
    assert_int_equal(run->status, 0);
    return run;
}

static void an_empty_profile_says_why(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"timer_in_use", "found its timer in use"},
        {"bad_rate", "refused its rates"},
        {"bad_priority -DSAMPLER_LEVEL=4", "no such priority level"},
        {"never_started", "never started"},
        {"left_reset", "reset and not started again"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        command_free(play(M0, CASES[i][0]));
        command_assert_refused("fwprof " FLAT, CASES[i][1]);
    }
    command_free(play(M3, "stopped_at_once"));
    g_autofree char *text = command_output("fwprof " FLAT);
    assert_contains(text, "0 samples");
}

static void assert_only_wanted(int64_t calls, double samples)
{
    g_autoptr(json_t) report = reports_json(FLAT);
    double wanted = reports_self(report, "wanted");
    double all_wanted = wanted + reports_self(report, "also_wanted");
    assert_near(all_wanted, samples, samples * 0.04);
    assert_near(wanted / all_wanted, 0.75, 0.05);
    assert_near(reports_number(report, "samples"), all_wanted, samples * 0.02);
    assert_near(reports_self(report, "unwanted"), 0, 0);
    assert_true(reports_calls(reports_row(report, "unwanted")) <= 0);
    assert_int_equal(reports_calls(reports_row(report, "wanted")), calls);
}

static void only_time_between_start_and_stop_counts(void **state)
{
    (void)state;
    const char *const scenarios[] = {"reset_while_running", "new_rate", "warm_reset",
                                     "started_masked"};
    for (size_t board = 0; board < G_N_ELEMENTS(BOARDS); board++) {
        for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
            command_free(play(BOARDS[board], scenarios[i]));
            assert_only_wanted(1, 2540);
        }
        command_free(play(BOARDS[board], "short_stretches"));
        assert_only_wanted(2000, 1280);
    }
}

static void a_callback_gets_the_same_dump_and_is_not_profiled(void **state)
{
    (void)state;
    g_autoptr(Command) run = play(M3, "callback");
    reports_write_file("dump.hex", run->err);
    command_do("basenc --base16 -d dump.hex >profile.fwdump");
    assert_only_wanted(1, 2540);
}

static void a_damaged_dump_or_another_build_is_refused(void **state)
{
    (void)state;
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DROUNDS=200", .fwprof = true);
    g_autoptr(Command) run = rig_run(.board = M3);
    assert_int_equal(run->status, 0);
    command_do("fwprof " FLAT);
    const int lengths[] = {1, 4, 100, 200, 4096, -4, -1};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        command_do("head -c %d profile.fwdump >cut", lengths[i]);
        command_assert_refused("fwprof flat --elf app.elf cut", "cut off");
    }
    command_do("cp profile.fwdump flipped && printf x | dd of=flipped bs=1 seek=3000 conv=notrunc");
    command_assert_refused("fwprof flat --elf app.elf flipped", "damaged");
    command_assert_refused("fwprof flat profile.fwdump", "--elf");

    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DROUNDS=200 -O1",
              .elf = "other.elf", .fwprof = true);
    command_assert_refused("fwprof flat --elf other.elf profile.fwdump", "different build");
    rig_build(.board = M3, .sources = "three_lines.c", .flags = "-DFWPROF_DISABLE",
              .elf = "bare.elf");
    command_assert_refused("fwprof flat --elf bare.elf profile.fwdump", "no libfwprof");
    /* The same addresses, with another register in each hot loop. */
    command_do("perl -0777 -pe 's/\\x01\\x3b\\xfd\\xd1/\\x01\\x3a\\xfd\\xd1/g' app.elf >edited.elf "
               "&& ! cmp -s app.elf edited.elf");
    command_assert_refused("fwprof flat --elf edited.elf profile.fwdump", "different build");
}

static void flash_and_ram_are_within_budget(void **state)
{
    (void)state;
    Footprint sampling = footprint_measure(M3, "");
    Footprint with_arcs = footprint_measure(M3, FOOTPRINT_WITH_ARCS);
    assert_in_range(sampling.ram, 4096, 4352);
    assert_in_range(with_arcs.ram, 8192, 11264);
    assert_in_range(with_arcs.flash, sampling.flash + 100, 1890);
}

static void what_is_unused_or_replaced_costs_nothing(void **state)
{
    (void)state;
    long usual = footprint_measure(M3, "").ram;
    assert_int_equal(footprint_measure(M3, FOOTPRINT_SOURCES).ram, usual);
    assert_in_range(footprint_measure(M3, "-DSETTINGS").ram, usual - 2056, usual - 2040);
    assert_in_range(footprint_measure(M3, "-DSETTINGS " FOOTPRINT_SOURCES).ram, usual - 2056,
                    usual - 2040);
    assert_in_range(footprint_measure(M3, "-DSETTINGS -pg").ram, usual - 2048 + 1200,
                    usual - 2048 + 1500);
    rig_build(.board = M3, .sources = "three_lines.c", .flags = "-DSETTINGS -DFWPROF_DISABLE -O0");
    command_do("! arm-none-eabi-nm app.elf | grep fwprof");
}

static void the_header_suits_c99_and_cpp_with_strict_warnings(void **state)
{
    (void)state;
    const char *const compilers[] = {
        "arm-none-eabi-gcc -std=c99 -Wmissing-prototypes", "arm-none-eabi-g++ -std=c++11 -x c++",
        "clang --target=arm-none-eabi -std=c99", "clang --target=arm-none-eabi -std=c++11 -x c++"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(compilers); i++) {
        command_do(
            "%s %s -mthumb -mcpu=cortex-m3 -Wall -Wextra -Wpedantic -Wconversion -Werror "
            "-DSETTINGS -I\"$SOURCE\"/target/include -c \"$SOURCE\"/tests/firmware/three_lines.c",
            compilers[i / 2], i % 2 == 0 ? "-DFWPROF_DISABLE" : "-fstack-protector-all -O0");
    }
    rig_build(.board = M3, .sources = "-x c++ three_lines.c -x none", .flags = "-DSETTINGS",
              .fwprof = true);
    g_autoptr(Command) run = rig_run(.board = M3);
    assert_int_equal(run->status, 0);
    command_do("fwprof " FLAT);
}

int main(void)
{
    command_enter_scratch("control");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_profile_says_why),
        cmocka_unit_test(only_time_between_start_and_stop_counts),
        cmocka_unit_test(a_callback_gets_the_same_dump_and_is_not_profiled),
        cmocka_unit_test(a_damaged_dump_or_another_build_is_refused),
        cmocka_unit_test(flash_and_ram_are_within_budget),
        cmocka_unit_test(what_is_unused_or_replaced_costs_nothing),
        cmocka_unit_test(the_header_suits_c99_and_cpp_with_strict_warnings),
    };
    return cmocka_run_group_tests_name("control", tests, NULL, NULL);
}
