/* The boards and the instruction counter, under real QEMU. */
#include "support/rig.h"
#include "support/check.h"

static void assert_boots(RigBuild build)
{
    build.sources = "rig_boot.c";
    rig_build_with(&build);
    g_autoptr(Command) run = rig_run(.board = build.board);
    assert_contains(run->err, "resetting\n");
    assert_int_equal(run->status, 42);
}

static void every_board_boots_on_junk_and_after_a_warm_reset(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-boot");
    for (int i = 0; i < RIG_BOARD_COUNT; i++) {
        assert_boots((RigBuild){.board = rig_boards[i]});
    }
}

static void start_up_suits_every_way_of_building(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-builds");
    const RigBuild builds[] = {
        {.board = "microbit", .libc = RIG_NO_LIBC, .flags = "-O0 -pg -DEMPTY_HOOK"},
        {.board = "microbit", .clang = true},
        {.board = "mps2-an385", .libc = RIG_NEWLIB, .flags = "-Wl,--build-id"},
        {.board = "mps2-an386", .libc = RIG_NO_LIBC, .flags = "-O3 -flto -Wl,--gc-sections"},
        {.board = "mps2-an500", .flags = "-ffunction-sections -fdata-sections -Wl,--gc-sections"},
        {.board = "mps2-an505", .clang = true, .flags = "-Os -Wl,--gc-sections"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_boots(builds[i]);
    }
}

static void clocks_and_timer_interrupts_are_as_board_h_says(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-timers");
    for (int i = 0; i < RIG_BOARD_COUNT; i++) {
        rig_build(.board = rig_boards[i], .sources = "rig_timers.c");
        g_autoptr(Command) run = rig_run(.board = rig_boards[i]);
        assert_int_equal(run->status, 0);
    }
}

static int status_of(const char *body, double seconds)
{
    command_do("echo 'void exit(int); int main(void) { %s }' > main.c", body);
    rig_build(.board = "mps2-an385", .sources = "main.c", .libc = RIG_NEWLIB);
    g_autoptr(Command) run = rig_run(.board = "mps2-an385", .seconds = seconds, .count = true);
    return run->status;
}

static void the_status_tells_how_firmware_ended(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-status");
    assert_int_equal(status_of("exit(5);", 0), 5);
    assert_int_equal(status_of("__builtin_trap();", 0), RIG_HARD_FAULT);
    assert_int_equal(status_of("__asm__(\"svc 0\");", 0), RIG_UNHANDLED_EXCEPTION);
    assert_int_equal(status_of("for (;;);", 0.5), RIG_TIMED_OUT);
    g_autoptr(RigCounts) counts = rig_counts_read("app.elf");
    assert_true(rig_counts_in(counts, "main") > 1000);
}

static void assert_counts_exactly(const char *board)
{
    const uint64_t rounds = 50000;
    rig_build(.board = board, .sources = "rig_count.c", .flags = "-DROUNDS=50000");
    g_autoptr(Command) run = rig_run(.board = board, .episodes = "SysTick_Handler main:known_*");
    assert_int_equal(run->status, 0);
    uint64_t ticks = g_ascii_strtoull(run->err, NULL, 16);
    assert_true(ticks > 500);

    g_autoptr(RigCounts) counts = rig_counts_read("app.elf");
    uint64_t in_handler = 7 * ticks + 2 * (ticks / 2);
    assert_int_equal(rig_counts_in(counts, "known_loop"), 8 * rounds + 2);
    assert_int_equal(rig_counts_at(counts, rig_symbol("app.elf", "known_loop") + 2), rounds);
    assert_int_equal(rig_counts_in(counts, "SysTick_Handler"), in_handler);

    RigEpisodes handler = rig_counts_episodes(counts, "SysTick_Handler");
    assert_int_equal(handler.count, ticks);
    assert_int_equal(handler.max, 9);
    assert_near(handler.mean * (double)ticks, in_handler, 0.001);
    /* The first interrupt ends main's one episode, and coming back does not reopen it. */
    RigEpisodes until_interrupt = rig_counts_episodes(counts, "main");
    assert_int_equal(until_interrupt.count, 1);
    assert_in_range(until_interrupt.max, 300, 600);
}

static void the_counter_is_exact_with_devices_and_interrupts(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-count");
    for (int i = 0; i < RIG_BOARD_COUNT; i++) {
        assert_counts_exactly(rig_boards[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_board_boots_on_junk_and_after_a_warm_reset),
        cmocka_unit_test(start_up_suits_every_way_of_building),
        cmocka_unit_test(clocks_and_timer_interrupts_are_as_board_h_says),
        cmocka_unit_test(the_status_tells_how_firmware_ended),
        cmocka_unit_test(the_counter_is_exact_with_devices_and_interrupts),
    };
    return cmocka_run_group_tests_name("rig", tests, NULL, NULL);
}
