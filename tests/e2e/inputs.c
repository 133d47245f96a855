/* Captures stand alone, files add up, and whatever cannot be reported on is refused in one line. */
#include "support/check.h"
#include "support/generate.h"
#include "support/reports.h"
#include "support/rig.h"

#include <math.h>
#include <string.h>

static void build(const char *elf, int constant)
{
    g_autofree char *source =
        g_strdup_printf("volatile int sink;\nconst char secret[] = \"hunter2\";\n"
                        "static inline void bump(void) { sink += %d; }\n"
                        "__attribute__((noinline)) void slow(void) { bump(); }\n"
                        "__attribute__((noinline)) void fast(void) { sink = secret[sink]; }\n"
                        "int main(void) { slow(); fast(); return 0; }\n",
                        constant);
    reports_write_file("main.c", source);
    rig_build(.board = "mps2-an385", .sources = "main.c", .elf = elf);
}

static void save(const char *path, uint64_t slow, uint64_t fast, double rate)
{
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, rig_symbol("app.elf", "slow") + 2, slow);
    reports_add_samples(profile, rig_symbol("app.elf", "fast"), fast);
    profile->seconds = (double)(slow + fast) / rate;
    reports_save("app.elf", profile, path);
}

static void save_gmon(const char *path, uint16_t slow, uint32_t rate)
{
    uint32_t address = rig_symbol("app.elf", "slow");
    g_autoptr(GByteArray) gmon = generate_gmon_header();
    generate_gmon_histogram(gmon, address, address + 2, &slow, 1, rate);
    generate_gmon_arc(gmon, rig_symbol("app.elf", "main") + 4, address, 0xC0000000U);
    generate_save(gmon, path);
}

static int enter(void **state)
{
    (void)state;
    command_enter_scratch("inputs");
    build("app.elf", 1);
    save("profile.fwprof", 300, 100, 1000);
    return 0;
}

static void a_capture_outlives_its_elf(void **state)
{
    (void)state;
    const char *reports =
        "for report in flat 'flat --by line' 'flat --by file' 'flat --by address' "
        "'flat --inlines' 'graph --static' 'annotate slow'; do "
        "fwprof $report $elf && fwprof $report --json $elf || exit 1; done";
    g_autofree char *with_elf = command_output("elf='--elf app.elf'; %s", reports);
    assert_contains(with_elf, "bump (inlined)");
    command_do("rm app.elf");
    g_autofree char *alone = command_output("elf=; %s", reports);
    assert_string_equal(alone, with_elf);
    g_autofree char *piped = command_output("cat profile.fwprof | fwprof flat /dev/stdin");
    assert_true(g_str_has_prefix(alone, piped));
    command_do("! grep -q hunter2 profile.fwprof");
}

static void sums_do_not_wrap(void **state)
{
    (void)state;
    save_gmon("gmon.out", 40000, 1000);
    g_autoptr(json_t) twice = reports_json("flat --elf app.elf gmon.out gmon.out");
    assert_near(reports_self(twice, "slow"), 80000, 0);
    assert_near(reports_number(twice, "seconds"), 80, 0);
    assert_int_equal(reports_calls(reports_row(twice, "slow")), 0x180000000);

    save("huge.fwprof", 1ULL << 40, 0, 1000);
    g_autoptr(json_t) mixed = reports_json("flat gmon.out huge.fwprof profile.fwprof huge.fwprof");
    assert_near(reports_self(mixed, "slow"), (1ULL << 41) + 40300, 0);

    save("full.fwprof", UINT64_MAX - 1, 0, 1000);
    g_autofree char *full = command_output("fwprof flat full.fwprof full.fwprof");
    assert_contains(full, "18,446,744,073,709,551,615 samples");
}

static void different_rates_are_weighted_by_time(void **state)
{
    (void)state;
    save("coarse.fwprof", 300, 0, 100);
    save("fine.fwprof", 0, 10000, 10000);
    g_autoptr(json_t) report = reports_json("flat coarse.fwprof fine.fwprof");
    assert_near(reports_number(report, "samples"), 10300, 0);
    assert_near(reports_number(report, "seconds"), 4, 1e-9);
    assert_near(reports_self(report, "slow"), 10300 * 0.75, 1);
    /* Three quarters of the time rest on only 300 samples. */
    assert_true(reports_number(reports_row(report, "slow"), "error") >
                4 * 1.96 * sqrt(10300 * 0.75 * 0.25));

    save_gmon("a.out", 100, 100);
    save_gmon("b.out", 1000, 1000);
    g_autofree char *text = command_output("fwprof flat --elf app.elf a.out b.out");
    assert_contains(text, "1,100 samples in 2.00 s, at a mean of 550 Hz");
}

static void the_heading_says_what_was_measured_and_lost(void **state)
{
    (void)state;
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, rig_symbol("app.elf", "slow"), 29);
    reports_add_samples(profile, rig_symbol("app.elf", "fast"), 1);
    profile->blocked = 10;
    g_ptr_array_add(profile->blockers, g_strdup("TIM2_IRQHandler"));
    profile->seconds = 0.002;
    profile->sampler_seconds = 0.00003;
    profile->cycles = 336000;
    reports_save("app.elf", profile, "profile.fwprof");
    g_autofree char *text = command_output("fwprof flat");
    assert_contains(text, "app.elf: 40 samples in 2.00 ms, at 20 kHz; 336,000 cycles\n");
    assert_contains(text, "sampling interrupt took 30.0 us (1.5%)");
    assert_contains(text, "  72.5%  13.9   1.45 ms       29  slow\n");
    assert_contains(text,
                    "  25.0%  13.5    500 us       10  <blocked> masked code or TIM2_IRQHandler\n");
    assert_contains(text, "   2.5%   4.9   50.0 us        1  fast\n");
    g_autoptr(json_t) report = reports_json("flat --by file");
    assert_near(reports_self_where(report, "kind", "blocked"), 10, 0);

    profile->emulated = true;
    reports_save("app.elf", profile, "profile.fwprof");
    g_autofree char *emulated = command_output("fwprof flat");
    assert_contains(emulated, "2.00 ms of emulated time");
    assert_null(strstr(emulated, "cycles"));
}

static void no_samples_is_no_division_by_zero(void **state)
{
    (void)state;
    save("profile.fwprof", 0, 0, 1000);
    save_gmon("gmon.out", 0, 0);
    static const char *const REPORTS[] = {"flat", "flat --all", "graph --static", "annotate slow",
                                          "graph --elf app.elf gmon.out"};
    for (size_t i = 0; i < G_N_ELEMENTS(REPORTS); i++) {
        g_autofree char *text = command_output("fwprof %s", REPORTS[i]);
        assert_contains(text, "No samples were taken");
        assert_false(g_regex_match_simple("\\b(inf|nan)\\b", text, 0, 0));
        json_decref(reports_json("%s", REPORTS[i]));
    }
}

static void wrong_files_are_refused(void **state)
{
    (void)state;
    save_gmon("gmon.out", 1, 100);
    command_do("arm-none-eabi-strip app.elf -o stripped.elf; head -c 5000 app.elf > cut.elf;"
               "head -c -9 profile.fwprof > cut.fwprof; : > empty; cp profile.fwprof old.fwprof;"
               "sed 's/slow/slox/' profile.fwprof > edited.fwprof;"
               "arm-none-eabi-gcc -c main.c; sed 's/seconds/misses!/' gmon.out > misses.out");
    command_assert_refused("fwprof flat absent", "cannot read absent: No such file");
    command_assert_refused("fwprof flat .", "Is a directory");
    command_assert_refused("fwprof flat empty", "empty");
    command_assert_refused("fwprof flat app.elf", "put --elf before it");
    command_assert_refused("fwprof flat gmon.out", "add --elf");
    command_assert_refused("fwprof flat --elf absent.elf", "cannot read absent.elf");
    command_assert_refused("fwprof flat --elf main.c", "not an ELF file");
    command_assert_refused("fwprof flat --elf main.o", "object file");
    command_assert_refused("fwprof flat --elf cut.elf", "cut off");
    command_assert_refused("fwprof flat --elf stripped.elf gmon.out", "stripped");
    command_assert_refused("fwprof flat --elf app.elf main.c", "main.c: it is not a profile");
    command_assert_refused("fwprof graph cut.fwprof", "cut.fwprof: the capture is cut off");
    command_assert_refused("fwprof flat old.fwprof edited.fwprof",
                           "edited.fwprof: the capture is damaged");
    command_assert_refused("fwprof flat --elf app.elf gmon.out misses.out", "counts misses!");
    command_assert_refused("fwprof flat > /dev/full", "cannot write");
    command_assert_refused("fwprof flat \"$(printf 'a\\nb')\"", "a\\x0ab");

    build("app.elf", 2);
    save("new.fwprof", 1, 1, 1000);
    command_assert_refused("fwprof flat --elf app.elf old.fwprof", "different build than app.elf");
    command_assert_refused("fwprof flat old.fwprof new.fwprof",
                           "new.fwprof: the capture is of a different build");
}

static void wrong_usage_is_status_2(void **state)
{
    (void)state;
    static const char *const LINES[] = {"",
                                        "flatt",
                                        "flat --nonsense",
                                        "flat --by nothing",
                                        "graph --top -1",
                                        "graph --top many",
                                        "flat --elf",
                                        "annotate --source-map x"};
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++) {
        g_autoptr(Command) command = command_run("fwprof %s", LINES[i]);
        assert_int_equal(command->status, 2);
        assert_string_equal(command->out, "");
        assert_true(g_regex_match_simple("^fwprof: .*--help`\n$", command->err, 0, 0));
    }
    g_autofree char *help =
        command_output("fwprof --version && fwprof --help && fwprof flat --help");
    assert_contains(help, "  annotate ");
    assert_contains(help, "--by=WHAT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_capture_outlives_its_elf, enter),
        cmocka_unit_test_setup(sums_do_not_wrap, enter),
        cmocka_unit_test_setup(different_rates_are_weighted_by_time, enter),
        cmocka_unit_test_setup(the_heading_says_what_was_measured_and_lost, enter),
        cmocka_unit_test_setup(no_samples_is_no_division_by_zero, enter),
        cmocka_unit_test_setup(wrong_files_are_refused, enter),
        cmocka_unit_test_setup(wrong_usage_is_status_2, enter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
