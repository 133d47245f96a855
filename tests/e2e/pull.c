/* `fwprof pull` through real OpenOCD, to the simulated debug port. */
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"

#define M3 "mps2-an385"
#define PULL "fwprof pull --elf %s --openocd 127.0.0.1:%u"
#define OWN_SERVER "pull --elf app.elf -f interface.cfg -f target.cfg"

static json_t *pull_enough(const RigProbe *probe, double samples)
{
    for (int attempt = 0; attempt < 100; attempt++) {
        g_usleep(G_USEC_PER_SEC / 5);
        json_t *report = reports_json("pull --elf app.elf --openocd 127.0.0.1:%u", probe->tcl_port);
        if (reports_number(report, "samples") >= samples) {
            return report;
        }
        json_decref(report);
    }
    fail_msg("the firmware never got to %g samples", samples);
    return NULL;
}

/* The turns of everywhere.c's loops. */
static void assert_proportions(const json_t *report)
{
    double flash = reports_self(report, "in_flash");
    assert_near(reports_self(report, "in_ram") / flash, 2000.0 / 3200, 0.07);
    assert_near(reports_self(report, "on_process_stack") / flash, 1500.0 / 3200, 0.06);
    assert_near(reports_number(report, "rate"), 10000, 300);
}

static void assert_refused(const RigProbe *probe, const char *elf, const char *cause)
{
    command_do(
        "for file in profile.fwprof gmon.out; do echo kept >$file; echo older >$file.old; done");
    g_autofree char *line = g_strdup_printf(PULL, elf, probe->tcl_port);
    command_assert_refused(line, cause);
    g_autofree char *files =
        command_output("cat profile.fwprof gmon.out profile.fwprof.old gmon.out.old");
    assert_string_equal(files, "kept\nkept\nolder\nolder\n");
}

static void pull_only_reads_and_the_core_runs_on(void **state)
{
    (void)state;
    const char *const boards[] = {M3, "microbit", "mps2-an505"};
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        command_enter_scratch("pull");
        rig_build(.board = boards[i], .sources = "everywhere.c", .flags = "-DFOREVER -pg",
                  .fwprof = true);
        g_autoptr(RigProbe) probe = rig_probe_start(.board = boards[i]);
        unsigned writes = rig_probe_count("write");
        g_autoptr(json_t) report = pull_enough(probe, 12000);
        assert_proportions(report);
        assert_true(reports_calls(reports_row(report, "in_flash")) > 1000);

        command_do("cp profile.fwprof first.fwprof && cp gmon.out first.out");
        uint64_t bytes = rig_probe_bytes_read();
        g_autofree char *text = command_output(PULL, "app.elf", probe->tcl_port);
        assert_contains(text, "in_flash");
        assert_true(rig_probe_bytes_read() - bytes < 11264 * 3 / 2);
        command_do("cmp first.fwprof profile.fwprof.old && cmp first.out gmon.out.old");
        g_autoptr(json_t) later = reports_json("flat");
        assert_true(reports_number(later, "samples") > reports_number(report, "samples"));

        assert_int_equal(rig_probe_count("halt") + rig_probe_count("reset"), 0);
        assert_int_equal(rig_probe_count("write"), writes);
    }
}

static void the_blocking_handler_is_named(void **state)
{
    (void)state;
    command_enter_scratch("pull");
    rig_build(.board = M3, .sources = "blocking.c",
              .flags = "-DHANDLER_PRIORITY=0 -DALL_TURNS=4000000000U", .fwprof = true);
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
    g_autoptr(json_t) report = pull_enough(probe, 5000);
    assert_near(reports_self_where(report, "kind", "blocked") / reports_number(report, "samples"),
                0.4, 0.03);
    g_autofree char *text = command_output("fwprof flat");
    assert_contains(text, "TIMER0_IRQHandler");
}

static void a_change_in_code_that_never_ran_is_seen(void **state)
{
    (void)state;
    command_enter_scratch("pull");
    reports_write_file(
        "idle.c", "__asm__(\".text\\n.thumb_func\\n.global idle\\nidle: .fill 100, 2, 0xBF00\\n\"\n"
                  "        \".short \" LAST \"\\n.size idle, . - idle\");\n");
    rig_build(.board = M3, .sources = "everywhere.c idle.c",
              .flags = "-DFOREVER -pg -Wl,-u,idle -DLAST='\"1\"'", .fwprof = true);
    rig_build(.board = M3, .sources = "everywhere.c idle.c",
              .flags = "-DFOREVER -pg -Wl,-u,idle -DLAST='\"2\"'", .elf = "other.elf",
              .fwprof = true);
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
    json_decref(pull_enough(probe, 1000));
    assert_refused(probe, "other.elf", "different build");
}

static void wrong_files_and_states_are_refused_and_harm_nothing(void **state)
{
    (void)state;
    command_enter_scratch("pull");
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DFOREVER", .fwprof = true);
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DFOREVER -O1", .elf = "other.elf",
              .fwprof = true);
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DFOREVER -DFLASH_TURNS=201",
              .elf = "close.elf", .fwprof = true);
    rig_build(.board = M3, .sources = "three_lines.c", .flags = "-DFWPROF_DISABLE",
              .elf = "bare.elf");
    command_do("arm-none-eabi-strip -o stripped.elf app.elf && head -c 5000 app.elf >cut.elf");
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
    json_decref(pull_enough(probe, 1000));
    assert_refused(probe, "other.elf", "different build");
    assert_refused(probe, "close.elf", "different build");
    assert_refused(probe, "bare.elf", "no libfwprof");
    assert_refused(probe, "stripped.elf", "stripped");
    assert_refused(probe, "cut.elf", "cut off");

    g_free(rig_probe_tcl(probe, "halt"));
    g_autoptr(Command) halted = command_run(PULL, "app.elf", probe->tcl_port);
    assert_int_equal(halted->status, 0);
    assert_contains(halted->err, "no samples are being taken");
    g_free(rig_probe_tcl(probe, "reset halt"));
    assert_refused(probe, "app.elf", "before a reset");

    RigProbe gone = {.tcl_port = probe->tcl_port};
    g_clear_pointer(&probe, rig_probe_stop);
    assert_refused(&gone, "app.elf", "no OpenOCD answers");
}

static void a_profile_never_started_is_refused(void **state)
{
    (void)state;
    command_enter_scratch("pull");
    rig_build(.board = M3, .sources = "control.c", .flags = "-DSCENARIO=never_started",
              .fwprof = true);
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
    assert_refused(probe, "app.elf", "never started");
}

static void pull_starts_and_stops_its_own_openocd(void **state)
{
    (void)state;
    command_enter_scratch("pull with a space");
    rig_build(.board = M3, .sources = "everywhere.c", .flags = "-DFOREVER", .fwprof = true);
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3, .adapter_only = true);
    command_do("mkdir tmp && sleep 1");
    /* The adapter serves one OpenOCD at a time, so the second pull shows that the first has gone.
     */
    for (int pull = 0; pull < 2; pull++) {
        command_do("TMPDIR=tmp fwprof " OWN_SERVER " -c 'echo attached'");
    }
    g_autoptr(json_t) report = reports_json("flat");
    assert_true(reports_self(report, "in_flash") > 100);
    assert_int_equal(
        rig_probe_count("halt") + rig_probe_count("reset") + rig_probe_count("write 0x2"), 0);
    command_assert_refused("TMPDIR=tmp fwprof pull --elf app.elf -f absent.cfg", "absent.cfg");
    command_do("rmdir tmp");
}

static void semihosting_waits_for_the_firmwares_dump(void **state)
{
    (void)state;
    /* The first gets to its dump long before semihosting is on, and the second after. */
    const char *const flags[] = {"-DROUNDS=20 -pg", "-DROUNDS=4000 -pg"};
    const int64_t rounds[] = {20, 4000};
    command_enter_scratch("pull");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        rig_build(.board = M3, .sources = "everywhere.c", .flags = flags[i], .fwprof = true);
        g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
        g_autoptr(json_t) report = reports_json(
            "pull --elf app.elf --openocd %u --semihosting --for 60s", probe->tcl_port);
        assert_int_equal(reports_calls(reports_row(report, "in_flash")), rounds[i]);
    }
    rig_build(.board = M3, .sources = "blocking.c", .flags = "-DALL_TURNS=4000000000U",
              .fwprof = true);
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
    g_autoptr(Command) late =
        command_run(PULL " --semihosting --for 300ms", "app.elf", probe->tcl_port);
    assert_int_equal(late->status, 1);
    assert_contains(late->err, "no dump came");
}

static void its_own_openocd_serves_the_dump_to_its_end(void **state)
{
    (void)state;
    command_enter_scratch("pull");
    rig_build(.board = M3, .sources = "control.c", .flags = "-DSCENARIO=dump_and_go_on",
              .fwprof = true);
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3, .adapter_only = true);
    command_do("fwprof " OWN_SERVER " --semihosting --for 60s");
    g_autoptr(Command) later = command_run("sleep 0.5 && fwprof " OWN_SERVER);
    assert_string_equal(later->err, "fwprof: saved profile.fwprof and gmon.out\n");
    assert_contains(later->out, "unwanted");
    assert_int_equal(rig_probe_count("resume"), rig_probe_count("halt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pull_only_reads_and_the_core_runs_on),
        cmocka_unit_test(the_blocking_handler_is_named),
        cmocka_unit_test(a_change_in_code_that_never_ran_is_seen),
        cmocka_unit_test(wrong_files_and_states_are_refused_and_harm_nothing),
        cmocka_unit_test(a_profile_never_started_is_refused),
        cmocka_unit_test(pull_starts_and_stops_its_own_openocd),
        cmocka_unit_test(semihosting_waits_for_the_firmwares_dump),
        cmocka_unit_test(its_own_openocd_serves_the_dump_to_its_end),
    };
    return cmocka_run_group_tests_name("pull", tests, NULL, NULL);
}
