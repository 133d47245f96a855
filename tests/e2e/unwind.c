/* `fwprof patch` and the target's walker. tests/bench/unwind.c has the full matrix of builds. */
#include "unwind/unwind.h"
#include "support/check.h"
#include "support/walks.h"
#include "symbols/symbols.h"

#define SAMPLES 6000
#define EXIT_TABLE_STATUS 10 /* of walk_log.c, plus the status */
#define EXIT_EARLY_FAULT 1   /* of walk_junk.c */

#define M3 "mps2-an385"
#define M33 "mps2-an505"
#define M33_BANK "-DBANK_END -Wl,--section-start=.bank=0x30007c00"

static int enter_scratch(G_GNUC_UNUSED void **state)
{
    command_enter_scratch("unwind");
    return 0;
}

static WalksScore score_build(WalksBuild build)
{
    build.samples = SAMPLES;
    walks_build(&build);
    WalksPatch patch = walks_patch();
    assert_true(patch.calls_compared > 500);
    assert_int_equal(patch.calls_agreed, patch.calls_compared);
    WalksScore score = walks_score(build.board);
    assert_int_equal(score.walks, SAMPLES);
    assert_int_equal(score.wrong, 0);
    return score;
}

static void stacks_are_right(void **state)
{
    assert_true(score_build(*(WalksBuild *)*state).right >= SAMPLES * 0.999);
}

/* At the hook's last instruction, the exception frame may cover a leaf's return address. */
static void stacks_go_through_the_call_hook(G_GNUC_UNUSED void **state)
{
    WalksScore score = score_build((WalksBuild){.board = M3, .flags = "-pg -DCOUNT_CALLS"});
    assert_true(score.right >= SAMPLES * 0.99);
    command_do("test $(grep -v longjmp misses.txt | cut -d' ' -f6 | sort -u | wc -l) -le 1");
}

static void a_throw_cuts_only_the_stacks_inside_it(G_GNUC_UNUSED void **state)
{
    WalksScore score = score_build((WalksBuild){M3, "-DTHROWS", .classes = true});
    assert_true(score.cut > 0);
    command_do("! grep -vE '_Unwind_|__cxa_end_cleanup|longjmp' misses.txt");
}

static void build_chain(const char *flags)
{
    rig_build(.board = M3, .sources = "walk_log.c walk_chain.c", .flags = flags, .fwprof = true);
}

static void depth_is_capped(G_GNUC_UNUSED void **state)
{
    build_chain("-DDEPTH=64");
    walks_patch();
    assert_true(walks_score(M3).right > 990);
    build_chain("-DDEPTH=65");
    walks_patch();
    WalksScore score = walks_score(M3);
    assert_int_equal(score.too_deep, score.walks);
    assert_int_equal(score.frames, score.walks * FWPROF_WALK_DEPTH);
}

static int run_junk(const char *board, const char *flags, const char *patch_options)
{
    rig_build(.board = board, .sources = "walk_junk.c walk_shapes.c", .flags = flags,
              .fwprof = true);
    command_do("fwprof patch %s app.elf", patch_options);
    g_autoptr(Command) run = rig_run(.board = board);
    return run->status;
}

static void junk_stays_out_of_mpu_guards(G_GNUC_UNUSED void **state)
{
    assert_int_equal(run_junk(M3, "", ""), 0);
    assert_int_equal(run_junk(M3, "-DSUBREGIONS", ""), 0);
    assert_int_equal(run_junk(M33, "", ""), 0);
}

static void junk_stays_out_of_holes(G_GNUC_UNUSED void **state)
{
    assert_int_equal(run_junk(M33, M33_BANK, ""), 0);
    assert_int_equal(run_junk(M33, M33_BANK, "--ram 0x30000000-0x30008000"), 0);
    assert_int_equal(run_junk(M33, M33_BANK, "--ram 0x30000000-0x30009000"), EXIT_EARLY_FAULT);
}

static Program *load_app(void)
{
    g_autoptr(GError) error = NULL;
    Program *program = symbols_load(RIG_DEFAULT_ELF, PROGRAM_BASICS, &error);
    rig_assert_no_error(error);
    return program;
}

static void assert_status(enum fwprof_unwind_status status)
{
    g_autoptr(Program) program = load_app();
    g_autoptr(GArray) functions = unwind_functions(program);
    g_autoptr(Command) run = rig_run(.board = M3);
    assert_int_equal(unwind_status(program), status);
    assert_int_equal(functions->len > 0, status == FWPROF_UNWIND_GOOD);
    assert_int_equal(run->status, status == FWPROF_UNWIND_GOOD ? 0 : EXIT_TABLE_STATUS + status);
}

static void flip_bit(const char *symbol, uint32_t offset)
{
    g_autoptr(Program) program = load_app();
    gsize size = 0;
    const uint8_t *file = g_bytes_get_data(program->storage, &size);
    g_autofree char *copy = g_memdup2(file, size);
    copy[program_bytes(program, rig_symbol(RIG_DEFAULT_ELF, symbol) + offset, 1) - file] ^= 1;
    assert_true(g_file_set_contents(RIG_DEFAULT_ELF, copy, (gssize)size, NULL));
}

static void both_sides_notice_a_table_that_does_not_fit(G_GNUC_UNUSED void **state)
{
    rig_build(.board = M3, .sources = "walk_log.c walk_chain.c walk_shapes.c",
              .flags = "-DSAMPLES=10", .fwprof = true);
    assert_status(FWPROF_UNWIND_UNPATCHED);
    const char *const changed[] = {"walk_floats", "walk_in_ram", FWPROF_UNWIND_SYMBOL};
    for (size_t i = 0; i < G_N_ELEMENTS(changed); i++) {
        walks_patch();
        assert_status(FWPROF_UNWIND_GOOD);
        flip_bit(changed[i], i < 2 ? 4 : 200);
        assert_status(FWPROF_UNWIND_STALE);
    }
}

static void patching_is_repeatable_and_keeps_the_file(G_GNUC_UNUSED void **state)
{
    build_chain("");
    command_do("chmod 750 app.elf && cp app.elf copy.elf && ln app.elf before.elf && "
               "ln -s app.elf link.elf && fwprof patch link.elf && test -L link.elf && "
               "test $(stat -c %%a app.elf) = 750");
    /* The old file was replaced, and never written to. */
    command_do("cmp before.elf copy.elf && ! cmp app.elf copy.elf");
    command_do("fwprof patch copy.elf && cmp app.elf copy.elf");
    command_do("fwprof patch copy.elf && cmp app.elf copy.elf");
}

static void a_small_array_is_refused_with_a_size_that_works(G_GNUC_UNUSED void **state)
{
    build_chain("-DTABLE_BYTES=64");
    command_do("cp app.elf before.elf");
    command_assert_refused("fwprof patch app.elf", "and has 64; write FWPROF_UNWIND_FLASH(");
    command_do("cmp app.elf before.elf");
    build_chain("-DTABLE_BYTES=$(fwprof patch before.elf 2>&1 | sed 's/.*FLASH(//; s/).*//')");
    command_do("fwprof patch app.elf");
}

static void other_files_are_refused(G_GNUC_UNUSED void **state)
{
    rig_build(.board = M3, .sources = "rig_count.c");
    g_autoptr(Program) program = load_app();
    assert_int_equal(unwind_status(program), FWPROF_UNWIND_ABSENT);
    command_assert_refused("fwprof patch app.elf", "add FWPROF_UNWIND_FLASH");
    command_assert_refused("fwprof patch \"$BUILD\"/fwprof", "Cortex-M");
    build_chain("");
    command_do("arm-none-eabi-objcopy --only-keep-debug app.elf debug.elf");
    command_assert_refused("fwprof patch debug.elf", "does not hold its code");
    g_autoptr(Command) usage = command_run("fwprof patch --ram 8-4 app.elf");
    assert_int_equal(usage->status, 2);
}

static void a_call_that_debug_frame_disputes_is_cut(G_GNUC_UNUSED void **state)
{
    rig_build(.board = M3, .sources = "walk_log.c walk_disputed.c", .fwprof = true);
    WalksPatch patch = walks_patch();
    assert_int_equal(patch.calls_compared - patch.calls_agreed, 1);
    command_do("grep 'disagree at 1 of .* first in misdescribed' patch.txt");
    WalksScore score = walks_score(M3);
    assert_int_equal(score.cut, score.walks);
}

#define BUILD_TEST(name, ...)                                                                      \
    {                                                                                              \
        "stacks_are_right_" name, stacks_are_right, enter_scratch, NULL, &(WalksBuild)             \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define TEST(name) cmocka_unit_test_setup(name, enter_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BUILD_TEST("on_m0_with_pg", .board = "microbit", .flags = "-Os -pg -DCOUNT_CALLS"),
        BUILD_TEST("on_m3_at_O0", .board = M3, .flags = "-O0", .classes = true),
        BUILD_TEST("on_m4f_with_lto", .board = "mps2-an386", .flags = "-flto"),
        BUILD_TEST("on_m33_with_clang", .board = M33, .flags = "-Oz", .clang = true),
        TEST(stacks_go_through_the_call_hook),
        TEST(a_throw_cuts_only_the_stacks_inside_it),
        TEST(depth_is_capped),
        TEST(junk_stays_out_of_mpu_guards),
        TEST(junk_stays_out_of_holes),
        TEST(both_sides_notice_a_table_that_does_not_fit),
        TEST(patching_is_repeatable_and_keeps_the_file),
        TEST(a_small_array_is_refused_with_a_size_that_works),
        TEST(other_files_are_refused),
        TEST(a_call_that_debug_frame_disputes_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
