/* The counts of a -pg build are exact, by every way of building, or are marked as not. */
#include "support/check.h"
#include "support/figures.h"
#include "support/footprint.h"
#include "support/truth.h"

#define M3 "mps2-an385"
#define M0 "microbit"
#define GRAPH "graph --elf app.elf profile.fwdump"

enum {
    ROUNDS = 60000,
    RARE_ROUNDS = ROUNDS / 50,
};

static void assert_arc(const json_t *graph, const char *caller, const char *callee, int64_t calls)
{
    assert_int_equal(reports_calls(reports_arc(graph, caller, callee)), calls);
}

static int64_t check_calls(RigBuild build)
{
    build.sources = "calls.c";
    rig_build_with(&build);
    g_autoptr(Command) run = rig_run(.board = build.board, .seed = 7);
    assert_int_equal(run->status, 0);
    int64_t ticks = g_ascii_strtoll(run->err, NULL, 16);
    assert_true(ticks > 1000);

    g_autoptr(json_t) graph = reports_json(GRAPH);
    assert_arc(graph, "main", "shared", ROUNDS);
    assert_arc(graph, "shared", "leaf", ROUNDS + ticks);
    assert_arc(graph, "main", "mix", ROUNDS);
    assert_arc(graph, "churns_high_registers", "saves_high_registers", RARE_ROUNDS);
    assert_arc(graph, "churns_high_registers", "has_large_frame", RARE_ROUNDS);
    assert_int_equal(reports_calls(reports_row(graph, "shared")), ROUNDS + ticks);
    assert_int_equal(reports_number(graph, "dropped_calls"), 0);
    assert_true(reports_self_where(graph, "kind", "profiler") > 0);
    return ticks;
}

static void counts_are_exact_under_interrupts_on_every_core(void **state)
{
    (void)state;
    for (size_t i = 0; i < RIG_BOARD_COUNT; i++) {
        int64_t ticks = check_calls((RigBuild){rig_boards[i], .flags = "-pg", .fwprof = true});
        g_autoptr(json_t) graph = reports_json(GRAPH);
        bool is_m0 = g_str_equal(rig_boards[i], M0);
        assert_arc(graph, "<interrupt>", is_m0 ? "IRQ8_Handler" : "TIMER0_IRQHandler", ticks);
    }
}

static void every_way_of_building_counts_the_same(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        RigLibc libc;
        bool from_source;
        bool clang;
    } WAYS[] = {
        {"-pg -O0", RIG_NEWLIB, false, false},
        {"-pg -DARC_RAM=2400 -Os -flto -Wl,--gc-sections -ffunction-sections -fdata-sections",
         RIG_NO_LIBC, false, false},
        {"-pg -O0 -mlong-calls", RIG_NO_LIBC, true, false},
        {"-pg -O3 -flto", RIG_NEWLIB_NANO, true, false},
        {"-Xclang -pg -meabi gnu -Wl,--gc-sections", RIG_NEWLIB_NANO, true, true},
    };
    const char *const boards[] = {M3, M0};
    for (size_t board = 0; board < G_N_ELEMENTS(boards); board++) {
        for (size_t i = 0; i < G_N_ELEMENTS(WAYS); i++) {
            g_autofree char *flags =
                g_strconcat(WAYS[i].flags, WAYS[i].from_source ? " " FOOTPRINT_SOURCES : "", NULL);
            check_calls((RigBuild){boards[board], .flags = flags, .libc = WAYS[i].libc,
                                   .fwprof = true, .clang = WAYS[i].clang});
        }
    }
}

/* Such a script leaves any other section outside what the start-up code copies and clears. */
static void a_linker_script_without_wildcards_serves_or_is_named(void **state)
{
    (void)state;
    command_do("sed -e 's/ [.]bss[.][*]//; s/ [.]rodata[.][*]//' \"$SOURCE\"/linker/sections.ld "
               ">sections.ld");
    check_calls((RigBuild){M3, .flags = "-pg", .libc = RIG_NO_LIBC, .fwprof = true});
    rig_build(.board = M3, .sources = "many_arcs.c", .flags = "-pg -DARC_RAM=2400",
              .libc = RIG_NO_LIBC, .fwprof = true);
    command_do("rm sections.ld");
    command_free(rig_run(.board = M3));
    command_assert_refused("fwprof " GRAPH, "linker script");
}

/* Returns how many callees have all their calls. Any other must be marked. */
static unsigned count_complete_callees(const json_t *report, int64_t calls)
{
    unsigned complete = 0;
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, "functions"), index, row)
    {
        if (g_str_has_prefix(reports_text(row, "name"), "callee_") && reports_calls(row) > 0) {
            assert_int_equal(reports_calls(row), calls);
            complete++;
        }
    }
    return complete;
}

static json_t *run_many_arcs(const char *board, unsigned arcs, unsigned bytes)
{
    g_autofree char *flags = g_strdup_printf("-pg -DARCS=%u -DCALLS=20 -DARC_RAM=%u", arcs, bytes);
    rig_build(.board = board, .sources = "many_arcs.c", .flags = flags, .fwprof = true);
    g_autoptr(Command) run = rig_run(.board = board);
    assert_int_equal(run->status, 0);
    return reports_json("flat --elf app.elf profile.fwdump");
}

static void check_full_table(const char *board, unsigned arcs, unsigned bytes)
{
    g_autoptr(json_t) full = run_many_arcs(board, arcs, bytes);
    unsigned complete = count_complete_callees(full, 20);
    assert_true(complete >= bytes / 12 * 3 / 4 && complete < arcs);
    assert_int_equal(reports_number(full, "dropped_calls"), (arcs - complete) * 20);
    for (unsigned i = 0; i < arcs; i++) {
        g_autofree char *name = g_strdup_printf("callee_%u%u%u", i / 64 + 1, i / 8 % 8 + 1, i % 8);
        const json_t *row = reports_row(full, name);
        assert_true(reports_calls(row) == 20 || json_is_true(json_object_get(row, "incomplete")));
    }

    unsigned needed = (unsigned)reports_number(full, "arc_bytes_needed");
    assert_true(needed < arcs * 12 * 2.5 + 256);
    g_autofree char *text = command_output("fwprof flat --elf app.elf profile.fwdump");
    g_autofree char *advice = g_strdup_printf("FWPROF_ARC_RAM(%u)", needed);
    assert_contains(text, advice);
    g_autoptr(json_t) enough = run_many_arcs(board, arcs, needed);
    assert_int_equal(count_complete_callees(enough, 20), arcs);
}

static void a_full_table_marks_counts_and_names_a_size_that_does(void **state)
{
    (void)state;
    check_full_table(M3, 500, 1200);
    check_full_table(M3, 100, 1200);
    check_full_table(M0, 200, 120);
}

static void counters_do_not_wrap(void **state)
{
    (void)state;
    const char *const boards[] = {M3, M0};
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        rig_build(.board = boards[i], .sources = "long_run.c", .flags = "-pg", .fwprof = true);
        g_autoptr(Command) run = rig_run(.board = boards[i]);
        assert_int_equal(run->status, 0);
        g_autoptr(json_t) report = reports_json("flat --elf app.elf profile.fwdump");
        /* Each was within 500 samples, or 1,000 calls, of wrapping before the second half. */
        double samples = reports_number(report, "samples");
        assert_near(samples, 2 * 0x1p32 - 1000 + 12700, 400);
        assert_near(reports_self(report, "busy"), samples, 200);
        assert_near(reports_number(report, "seconds"), samples / 10000, samples / 10000 * 0.01);
        assert_int_equal(reports_calls(reports_row(report, "busy")), (1LL << 31) + 1000);
    }
}

static void gnu_gprof_shows_the_same_counts(void **state)
{
    (void)state;
    rig_build(.board = M3, .sources = "calls.c", .flags = "-pg", .fwprof = true);
    g_autoptr(json_t) report = reports_json("run --elf app.elf --board " M3);
    g_autoptr(GHashTable) gnu = figures_read("arm-none-eabi-gprof -b app.elf gmon.out");
    const char *const names[] = {"shared", "leaf", "mix", "has_large_frame"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *key = g_strconcat("flat ", names[i], NULL);
        const json_t *row = reports_row(report, names[i]);
        assert_int_equal(figures_get(gnu, key).calls, reports_calls(row));
        assert_near(figures_get(gnu, key).percent,
                    100 * reports_number(row, "self") / reports_number(report, "samples"), 0.02);
    }
}

int main(void)
{
    command_enter_scratch("call_counts");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_under_interrupts_on_every_core),
        cmocka_unit_test(every_way_of_building_counts_the_same),
        cmocka_unit_test(a_linker_script_without_wildcards_serves_or_is_named),
        cmocka_unit_test(a_full_table_marks_counts_and_names_a_size_that_does),
        cmocka_unit_test(counters_do_not_wrap),
        cmocka_unit_test(gnu_gprof_shows_the_same_counts),
    };
    return cmocka_run_group_tests_name("call_counts", tests, NULL, NULL);
}
