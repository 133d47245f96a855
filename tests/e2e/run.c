/* `fwprof run`, with real QEMU. */
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"

#define M3 "mps2-an385"
#define RUN "run --elf app.elf --board "

static void firmware_that_never_exits_stops_at_the_limit(void **state)
{
    (void)state;
    command_enter_scratch("run");
    for (size_t i = 0; i < RIG_BOARD_COUNT; i++) {
        rig_build(.board = rig_boards[i], .sources = "everywhere.c", .flags = "-DFOREVER",
                  .fwprof = true);
        g_autoptr(json_t) report = reports_json(RUN "%s --for 500ms", rig_boards[i]);
        assert_near(reports_number(report, "seconds"), 0.5, 0.005);
        assert_true(json_is_true(json_object_get(report, "emulated")));
        assert_near(reports_self(report, "in_ram") / reports_self(report, "in_flash"), 0.625, 0.1);
    }
}

static void runs_repeat_exactly_and_keep_the_previous_files(void **state)
{
    (void)state;
    command_enter_scratch("run, in a caf\xc3\xa9");
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DFOREVER -pg", .fwprof = true);
    command_do("for run in 1 2; do TMPDIR=$PWD fwprof run --elf \"$PWD\"/app.elf --board " M3
               " --for 1s; done");
    command_do(
        "cmp profile.fwprof profile.fwprof.old && cmp gmon.out gmon.out.old && ! ls -d fwprof-*");
    /* A link stays a link, and a pipe a pipe. */
    command_do("touch other.fwprof && ln -s other.fwprof link && mkfifo pipe && { timeout 60 cat "
               "pipe >piped & } && "
               "fwprof " RUN M3
               " --for 0.1 -o link --gmon pipe && wait && test -L link -a -p pipe && "
               "fwprof flat --elf app.elf piped && rm app.elf");
    g_autoptr(json_t) report = reports_json("graph other.fwprof");
    assert_true(reports_calls(reports_arc(report, "main", "in_flash")) > 100);
}

static void the_firmwares_own_dump_is_taken_and_a_stale_one_is_not(void **state)
{
    (void)state;
    command_enter_scratch("run");
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DROUNDS=123 -pg", .fwprof = true);
    g_autoptr(json_t) dumped = reports_json(RUN M3);
    assert_int_equal(reports_calls(reports_row(dumped, "in_flash")), 123);

    /* This one exits without a dump through semihosting, and prints. */
    rig_build(.board = M3, .sources = "control.c", .flags = "-DSCENARIO=callback -pg",
              .fwprof = true);
    g_autoptr(json_t) read = reports_json(RUN M3);
    assert_int_equal(reports_calls(reports_row(read, "also_wanted")), 1);
}

static void sleep_passes_on_time_and_is_not_blocked(void **state)
{
    (void)state;
    command_enter_scratch("run");
    rig_build(.board = M3, .sources = "locked.c", .flags = "-DSLEEP -DRATE=5000", .fwprof = true);
    g_autoptr(json_t) report = reports_json(RUN M3 " --for 2s");
    double samples = reports_number(report, "samples");
    assert_near(reports_number(report, "seconds"), 2, 0.05);
    assert_near(reports_self(report, "wait_for_tick") / samples, 0.5, 0.02);
    assert_near(reports_self(report, "control_loop") / samples, 0.4, 0.02);
}

static void failures_name_their_cause(void **state)
{
    (void)state;
    command_enter_scratch("run");
    rig_build(.board = M3, .sources = "control.c", .flags = "-DSCENARIO=never_started",
              .fwprof = true);
    command_assert_refused("fwprof " RUN M3, "never started");
    command_assert_refused("fwprof " RUN "toaster", "toaster");
    command_assert_refused("fwprof " RUN "mps2-an505", "--board");
    command_assert_refused("PATH=$BUILD fwprof " RUN M3, "qemu-system-arm");
    command_assert_refused("fwprof " RUN M3 " -o absent/profile.fwprof", "absent/profile.fwprof");
    const char *const wrong[] = {"run --elf app.elf", "run --board " M3, RUN M3 " --for soon",
                                 RUN M3 " -o app.elf", RUN M3 " -o gmon.out"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(Command) command = command_run("fwprof %s", wrong[i]);
        assert_int_equal(command->status, 2);
    }
    command_do("! ls profile.fwprof && ! ls gmon.out");

    rig_build(.board = M3, .sources = "control.c", .flags = "-DSCENARIO=crash", .fwprof = true);
    g_autoptr(Command) crashed = command_run("fwprof " RUN M3);
    assert_int_equal(crashed->status, 1);
    assert_contains(crashed->err, "exited with status 99");
    assert_contains(crashed->out, "wanted");
}

static void a_fault_handler_that_loops_is_a_crash(void **state)
{
    (void)state;
    command_enter_scratch("run");
    reports_write_file("loop.c", "void HardFault_Handler(void) { for (;;) {} }\n");
    rig_build(.board = M3, .sources = "control.c loop.c", .flags = "-DSCENARIO=crash",
              .fwprof = true);
    g_autoptr(Command) crashed = command_run("timeout 20 fwprof " RUN M3);
    assert_int_equal(crashed->status, 1);
    assert_contains(crashed->err, "HardFault");
    assert_contains(crashed->out, "wanted");
}

static void a_misspelt_handler_is_named(void **state)
{
    (void)state;
    command_enter_scratch("run");
    reports_write_file("typo.c", "#include <fwprof.h>\nFWPROF_CLOCK_SYSTICK(Systick_Handler);\n"
                                 "void SysTick_Handler(void) { for (;;) {} }\n"
                                 "int main(void) { fwprof_start(25000000, 1000); for (;;) {} }\n");
    rig_build(.board = M3, .sources = "typo.c", .fwprof = true);
    g_autoptr(Command) stuck = command_run("fwprof " RUN M3);
    assert_int_equal(stuck->status, 1);
    assert_contains(stuck->err, "vector table");
}

static void closed_streams_are_not_handed_to_qemu(void **state)
{
    (void)state;
    command_enter_scratch("run");
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DROUNDS=123", .fwprof = true);
    command_do("fwprof " RUN M3 " <&- 2>&- && rm profile.fwprof");
    g_autoptr(Command) mute = command_run("fwprof " RUN M3 " >&-");
    assert_int_equal(mute->status, 1);
    assert_contains(mute->err, "cannot write the report");
    command_do("fwprof flat");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(firmware_that_never_exits_stops_at_the_limit),
        cmocka_unit_test(runs_repeat_exactly_and_keep_the_previous_files),
        cmocka_unit_test(the_firmwares_own_dump_is_taken_and_a_stale_one_is_not),
        cmocka_unit_test(sleep_passes_on_time_and_is_not_blocked),
        cmocka_unit_test(failures_name_their_cause),
        cmocka_unit_test(a_fault_handler_that_loops_is_a_crash),
        cmocka_unit_test(a_misspelt_handler_is_named),
        cmocka_unit_test(closed_streams_are_not_handed_to_qemu),
    };
    return cmocka_run_group_tests_name("run", tests, NULL, NULL);
}
