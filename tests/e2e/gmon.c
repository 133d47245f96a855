/* The gmon.out that we write, as GNU gprof and we ourselves read it. */
#include "capture/gmon.h"
#include "model/file.h"
#include "support/check.h"
#include "support/figures.h"
#include "support/generate.h"
#include "support/reports.h"
#include "support/rig.h"
#include "symbols/symbols.h"

#define GNU "arm-none-eabi-gprof -b app.elf gmon.out"
#define OURS "fwprof gprof -b app.elf gmon.out"

/* Returns the file's size. */
static size_t save(const Profile *profile)
{
    g_autoptr(Program) program = symbols_load("app.elf", PROGRAM_CALLS, NULL);
    g_autoptr(GBytes) bytes = gmon_write(program, profile, NULL);
    assert_true(file_save("gmon.out", bytes, NULL));
    return g_bytes_get_size(bytes);
}

static void check_real_firmware(const char *board, bool loses_caller)
{
    command_enter_scratch("gmon");
    rig_build(.board = board, .sources = "call_shapes.c call_log.c", .flags = "-pg",
              .libc = RIG_NO_LIBC);
    g_autoptr(Profile) profile = reports_run(board);
    profile->blocked = 1000;
    profile->seconds = (double)profile_sample_count(profile) / 100;
    save(profile);
    reports_save("app.elf", profile, "profile.fwprof");
    command_do("fwprof gprof -b app.elf profile.fwprof >direct && " OURS " | cmp direct");

    g_autoptr(GHashTable) ours = figures_read(OURS);
    g_autoptr(GHashTable) theirs = figures_read(GNU);
    static const char *const ROWS[] = {"flat leaf",          "flat drive",
                                       "flat ping",          "flat recurses",
                                       "flat pointed_at",    "flat PendSV_Handler",
                                       "flat never_returns", "flat saves_high_registers"};
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        Figure expected = figures_get(ours, ROWS[i]);
        assert_near(figures_get(theirs, ROWS[i]).self, expected.self, 0);
        assert_near(figures_get(theirs, ROWS[i]).percent, expected.percent, 0.011);
        assert_int_equal(figures_get(theirs, ROWS[i]).calls, expected.calls);
    }
    assert_near(figures_get(ours, "flat <blocked>").self, 10, 0);
    assert_int_equal(figures_get(theirs, "caller ends_in_a_call>never_returns").calls, 1);
    assert_int_equal(figures_get(theirs, "caller __gnu_mcount_nc>PendSV_Handler").calls, 23);
    assert_int_equal(figures_get(ours, "caller <interrupt>>PendSV_Handler").calls, 23);
    assert_int_equal(figures_get(theirs, loses_caller
                                             ? "caller __gnu_mcount_nc>saves_high_registers"
                                             : "caller drive>saves_high_registers")
                         .calls,
                     19);
}

static void real_firmware_has_the_same_counts_everywhere(void **state G_GNUC_UNUSED)
{
    check_real_firmware("mps2-an385", false);
    check_real_firmware("microbit", true);
}

static Generated *enter_generated(guint functions)
{
    command_enter_scratch("gmon");
    Generated *program = generate_program((GenerateSpec){GENERATE_CHAIN, functions, 1, true});
    command_do("cp '%s' app.elf", program->elf);
    return program;
}

static uint32_t start_of(const Generated *program, guint function)
{
    return g_array_index(program->functions, GeneratedFunction, function).address;
}

static void large_counts_and_distant_regions_make_a_small_file(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = enter_generated(40);
    g_autoptr(Profile) profile = profile_new();
    for (guint i = 0; i < 30; i++) {
        reports_add_samples(profile, start_of(program, i), i == 7 ? 100000000 : 65534 + i);
    }
    reports_add_samples(profile, 0x100, 1);
    reports_add_samples(profile, 0x20000000, 2);
    reports_add_samples(profile, PROFILE_OTHER_SECURITY_STATE, 3);
    profile->seconds = (double)profile_sample_count(profile);
    ProfileArc arc = {g_array_index(program->calls, GeneratedCall, 0).return_address,
                      start_of(program, 1), 10000000000, false};
    g_array_append_val(profile->arcs, arc);
    assert_in_range(save(profile), 1, 100000);
    static const char *const READERS[] = {GNU, OURS};
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        g_autoptr(GHashTable) figures = figures_read("%s", READERS[i]);
        assert_near(figures_get(figures, "flat step_1").self, 65535, 0);
        assert_near(figures_get(figures, "flat step_2").self, 65536, 0);
        assert_near(figures_get(figures, "flat step_7").self, 100000000, 0);
        assert_int_equal(figures_get(figures, "caller step_0>step_1").calls, 10000000000);
    }
    g_autoptr(GHashTable) ours = figures_read(OURS);
    assert_near(figures_get(ours, "flat <unknown 0x20000000>").self, 2, 0);
    assert_near(figures_get(ours, "flat <other security state>").self, 3, 0);
}

static void scattered_samples_make_few_records(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = enter_generated(3000);
    g_autoptr(Profile) profile = profile_new();
    for (guint i = 0; i < 3000; i++) {
        reports_add_samples(profile, start_of(program, i), 1);
    }
    save(profile);
    command_do(GNU " -i | grep -P '\\t1 histogram record'");
    command_do(GNU " | grep 'Each sample counts as 1e-06 seconds'");
}

static void no_samples_is_a_valid_file(void **state G_GNUC_UNUSED)
{
    generate_free(enter_generated(40));
    g_autoptr(Profile) profile = profile_new();
    save(profile);
    command_do(GNU " -p | grep 'no time accumulated' && " OURS " | grep 'no time accumulated'");
}

static void another_build_is_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = enter_generated(40);
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, start_of(program, 1), 1);
    save(profile);
    g_autoptr(Generated) other = generate_program((GenerateSpec){GENERATE_RING, 40, 1, true});
    command_do("cp '%s' app.elf", other->elf);
    command_assert_refused(OURS, "gmon.out: it is from a different build than app.elf");
}

static void counts_beyond_the_format_are_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = enter_generated(40);
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, start_of(program, 1), UINT64_MAX / 2);
    reports_save("app.elf", profile, "profile.fwprof");
    command_assert_refused("ulimit -t 1; fwprof gprof -s profile.fwprof", "too large for gmon.out");
    command_do("test ! -e gmon.sum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_firmware_has_the_same_counts_everywhere),
        cmocka_unit_test(large_counts_and_distant_regions_make_a_small_file),
        cmocka_unit_test(scattered_samples_make_few_records),
        cmocka_unit_test(no_samples_is_a_valid_file),
        cmocka_unit_test(another_build_is_refused),
        cmocka_unit_test(counts_beyond_the_format_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
