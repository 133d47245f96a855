/* Call stacks, from firmware under the emulator to each report. */
#include "support/check.h"
#include "support/figures.h"
#include "support/footprint.h"
#include "support/truth.h"

#include <string.h>

#define M3 "mps2-an385"
#define DUMP "--elf app.elf profile.fwdump"
#define ROUND 80.0 /* the sum of the proportions in stack_shapes.c */
#define TO_ROUND "Reset_Handler;start_program;main;run_round;"

static void build(const char *board, const char *source, const char *flags)
{
    rig_build(.board = board, .sources = source, .flags = flags, .fwprof = true);
    command_do("fwprof patch app.elf");
}

static void run(const char *board)
{
    g_autoptr(Command) command = rig_run(.board = board, .seed = 1);
    assert_int_equal(command->status, 0);
}

static void profile_shapes(const char *flags)
{
    build(M3, "stack_shapes.c", flags);
    run(M3);
}

static double share(const json_t *report, const json_t *object, const char *key)
{
    assert_non_null(object);
    return 100 * reports_number(object, key) / reports_number(report, "samples");
}

static double total(const json_t *report, const char *name)
{
    return share(report, reports_row(report, name), "total");
}

static double arc_share(const json_t *report, const char *caller, const char *callee)
{
    return share(report, reports_arc(report, caller, callee), "samples");
}

/* The samples of the lines that start with `prefix`. */
static double folded_count(const char *folded, const char *prefix)
{
    g_auto(GStrv) lines = g_strsplit(folded, "\n", -1);
    double count = 0;
    for (char **line = lines; line[1] != NULL; line++) {
        assert_true(g_regex_match_simple("^[^;]+(;[^;]+)* [1-9][0-9]*$", *line, 0, 0));
        count += g_str_has_prefix(*line, prefix) ? g_ascii_strtod(strrchr(*line, ' '), NULL) : 0;
    }
    return count;
}

/* `rest` is the part of the time that the rounds have. */
static void assert_shapes(const json_t *report, double rest)
{
    const double unit = rest / ROUND;
    assert_string_equal(reports_text(report, "totals"), "measured");
    assert_near(total(report, "run_round"), 60 * unit, 1.5);
    assert_near(total(report, "rarely"), 18 * unit, 1);
    assert_near(total(report, "ping"), 20 * unit, 1);
    assert_near(total(report, "pong"), 18 * unit, 1);
    assert_near(arc_share(report, "pong", "ping"), 16 * unit, 1);
    assert_near(total(report, "forward"), 10 * unit, 1);
    assert_near(total(report, "<cut stack>"), 10 * unit, 1);
    assert_near(total(report, "<blocked>"), 10 * unit, 1.5);
    assert_near(100 * arc_share(report, "rarely", "work") / total(report, "work"), 90, 1.5);
}

static void measures_totals_on_every_core(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *board;
        const char *flags;
        bool clang;
    } builds[] = {
        {"microbit", "", false},
        {"microbit", "-DPROCESS_STACK", true},
        {M3, "-DUSE_CMSDK -DPROCESS_STACK -flto", false},
        {"mps2-an386", "-DRESET", true},
        {"mps2-an505", "", false},
        {"mps2-an505", "-DPROCESS_STACK", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        rig_build(.board = builds[i].board, .sources = "stack_shapes.c", .flags = builds[i].flags,
                  .clang = builds[i].clang, .fwprof = true);
        command_do("fwprof patch app.elf");
        run(builds[i].board);
        g_autoptr(json_t) report = reports_json("graph " DUMP);
        assert_shapes(report, 100);
    }
}

static void a_handler_is_a_root(G_GNUC_UNUSED void **state)
{
    profile_shapes("-DTICK");
    g_autoptr(json_t) report = reports_json("graph " DUMP);
    double handler = total(report, "TIMER0_IRQHandler");
    assert_true(handler > 5);
    assert_near(arc_share(report, "<interrupt>", "TIMER0_IRQHandler"), handler, 1e-9);
    assert_near(total(report, "main") + handler + total(report, "<cut stack>") +
                    total(report, "<blocked>"),
                100, 0.1);
    g_autofree char *text = command_output("fwprof tree " DUMP);
    assert_contains(text, "s  TIMER0_IRQHandler (handler)\n");
    assert_contains(text, "s    serve_tick\n");
}

static void the_walk_is_neither_blocked_nor_lost_time(G_GNUC_UNUSED void **state)
{
    const char *const boards[] = {M3, "microbit"};
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        /* Each walk takes longer than the sampling period. */
        build(boards[i], "stack_depth.c", "-DDEPTH=60 -DRATE=20000");
        g_autoptr(Truth) truth = truth_measure(.board = boards[i]);
        const double instruction = 32e-9;
        double seconds = (double)truth->counts->total * instruction;
        double sampling = seconds - (double)truth->instructions * instruction;
        assert_true(sampling > seconds / 2);
        assert_near(reports_number(truth->report, "seconds"), seconds, seconds / 50);
        assert_near(reports_number(truth->report, "sampler_seconds"), sampling, sampling / 50);
        assert_near(truth_sampled_share(truth, "kind", "blocked"), 0, 0.2);
        assert_near(reports_number(truth->report, "rate"), 20000, 1000);
    }
}

static void assert_same_self(const json_t *graph, const json_t *flat)
{
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(graph, "functions"), i, row)
    {
        assert_near(reports_number(row, "self"), reports_self(flat, reports_text(row, "name")), 0);
    }
}

static void joins_stacks_with_counted_calls(G_GNUC_UNUSED void **state)
{
    profile_shapes("-pg");
    g_autoptr(json_t) graph = reports_json("graph " DUMP);
    assert_int_equal(reports_calls(reports_arc(graph, "often", "work")), 99 * 150);
    assert_int_equal(reports_calls(reports_arc(graph, "rarely", "work")), 150);
    assert_near(100 * arc_share(graph, "rarely", "work") / total(graph, "work"), 90, 1.5);
    assert_true(total(graph, "__gnu_mcount_nc") > 0);
    assert_null(reports_arc(graph, "work", "__gnu_mcount_nc"));

    g_autoptr(json_t) flat = reports_json("flat " DUMP);
    assert_same_self(graph, flat);
    g_autofree char *text = command_output("fwprof graph " DUMP);
    assert_contains(text, "Totals are measured, from call stacks.");
    assert_contains(text, "% at over 64 frames");
}

static void stacks_sharpen_a_full_sample_table(G_GNUC_UNUSED void **state)
{
    command_do(
        "echo '#include <fwprof.h>\nFWPROF_SAMPLE_RAM(256); FWPROF_STACK_TREE_RAM(65536);' >ram.c");
    build(M3, "stack_maze.c ram.c", "-DROUNDS=40000");
    g_autoptr(Truth) truth = truth_measure(.board = M3);
    assert_near(truth_errors(truth).worst, 0, 1);
    g_autoptr(json_t) graph = reports_json("graph " DUMP);
    assert_same_self(graph, truth->report);
}

static void gprof_charges_callers_of_unequal_cost_rightly(G_GNUC_UNUSED void **state)
{
    build(M3, "stack_shapes.c", "-pg");
    command_do("fwprof run --elf app.elf --board " M3);
    g_autoptr(GHashTable) ours = figures_read("fwprof gprof -b app.elf profile.fwprof");
    double work = figures_get(ours, "entry work").self;
    assert_near(figures_get(ours, "caller rarely>work").self / work, 0.9, 0.015);
    assert_near(figures_get(ours, "entry rarely").children / work, 0.9, 0.015);
    assert_int_equal(figures_get(ours, "caller rarely>work").calls, 150);
    assert_near(figures_get(ours, "cycle ping").self / work, 1, 0.1);

    double all = figures_get(ours, "entry main").children;
    g_autoptr(GHashTable) less = figures_read("fwprof gprof -b -N rarely app.elf profile.fwprof");
    assert_near(figures_get(less, "entry work").self / work, 0.1, 0.015);
    assert_near((all - figures_get(less, "entry main").children) / work, 0.9, 0.015);
    g_autoptr(GHashTable) cut =
        figures_read("fwprof gprof -b -k rarely/work app.elf profile.fwprof");
    assert_near((all - figures_get(cut, "entry main").children) / work, 0.9, 0.015);

    /* gmon.out cannot hold stacks, so GNU gprof still goes by calls. */
    command_do("fwprof export --format gmon | cmp - gmon.out");
    g_autoptr(GHashTable) gnu = figures_read("arm-none-eabi-gprof -b app.elf gmon.out");
    assert_int_equal(figures_get(gnu, "caller rarely>work").calls, 150);
    assert_true(figures_get(gnu, "caller rarely>work").self < work / 10);
}

static void restores_a_tail_call_that_has_one_explanation(G_GNUC_UNUSED void **state)
{
    profile_shapes("");
    g_autofree char *folded = command_output("fwprof export --format folded " DUMP);
    double all = folded_count(folded, "");
    assert_near(folded_count(folded, TO_ROUND "forward;target ") / all, 10 / ROUND, 0.01);
    assert_near(folded_count(folded, TO_ROUND "either;shared ") / all, 10 / ROUND, 0.01);
    assert_near(folded_count(folded, "<cut stack>;descend;") / all, 10 / ROUND, 0.01);
    g_autofree char *text = command_output("fwprof tree " DUMP);
    assert_contains(text, " forward (restored)\n");
}

static void folded_stacks_keep_every_sample_and_any_name(G_GNUC_UNUSED void **state)
{
    profile_shapes("");
    command_do("arm-none-eabi-objcopy --redefine-sym 'rarely=a;b 1\nc' app.elf");
    command_do("fwprof export --format folded -o out.txt " DUMP);
    g_autofree char *folded = command_output("cat out.txt");
    g_autoptr(json_t) flat = reports_json("flat " DUMP);
    assert_near(folded_count(folded, ""), reports_number(flat, "samples"), 0);
    assert_near(folded_count(folded, "<blocked> "), reports_self(flat, "<blocked>"), 0);
    assert_contains(folded, TO_ROUND "a\\x3bb 1\\x0ac;work ");

    g_autoptr(Command) onto_input = command_run("fwprof export --format folded -o app.elf " DUMP);
    assert_int_equal(onto_input->status, 2);
    g_autoptr(Command) no_format = command_run("fwprof export --format svg " DUMP);
    assert_int_equal(no_format->status, 2);
    assert_contains(no_format->err, "folded");
}

static json_t *node_of(const json_t *report, size_t position, const char *name)
{
    json_t *node = json_array_get(json_object_get(report, "tree"), position);
    assert_string_equal(reports_text(node, "name"), name);
    return node;
}

static void shows_trees_in_both_directions(G_GNUC_UNUSED void **state)
{
    profile_shapes("");
    g_autoptr(json_t) down = reports_json("tree " DUMP);
    double self = 0;
    size_t i;
    json_t *node;
    json_array_foreach(json_object_get(down, "tree"), i, node)
    {
        self += reports_number(node, "self");
    }
    assert_near(self, reports_number(down, "samples"), 1e-6);
    assert_near(reports_number(node_of(down, 3, "run_round"), "parent"), 2, 0);

    g_autoptr(json_t) up = reports_json("tree --bottom-up --focus work " DUMP);
    assert_near(share(up, node_of(up, 0, "work"), "total"), total(up, "work"), 1e-9);
    assert_near(share(up, node_of(up, 1, "rarely"), "total"), total(up, "rarely"), 0.1);

    g_autoptr(json_t) below = reports_json("tree --focus ping --top 2 " DUMP);
    assert_int_equal(json_array_size(json_object_get(below, "tree")), 2);
    assert_near(share(below, node_of(below, 0, "ping"), "total"), total(below, "ping"), 1e-9);

    g_autofree char *text = command_output("fwprof tree --min 5 --ignore ping " DUMP);
    assert_contains(text, " rarely\n");
    assert_null(strstr(text, "often"));
    assert_null(strstr(text, "pong"));
}

static void captures_keep_stacks_and_sum_them(G_GNUC_UNUSED void **state)
{
    build(M3, "stack_shapes.c", "");
    command_do("fwprof run --elf app.elf --board " M3);
    g_autofree char *dumped = command_output("fwprof export --format folded " DUMP);
    g_autoptr(json_t) mixed = reports_json("graph --elf app.elf profile.fwprof gmon.out");
    assert_near(100 * arc_share(mixed, "rarely", "work") / total(mixed, "work"), 90, 1.5);
    command_do("rm app.elf");
    g_autofree char *saved = command_output("fwprof export --format folded");
    assert_string_equal(saved, dumped);
    g_autofree char *twice =
        command_output("fwprof export --format folded profile.fwprof profile.fwprof");
    assert_near(folded_count(twice, TO_ROUND "rarely;"),
                2 * folded_count(saved, TO_ROUND "rarely;"), 0);
}

static void assert_only_flat(const char *stacks, const char *cause)
{
    run(M3);
    g_autoptr(json_t) report = reports_json("flat " DUMP);
    assert_string_equal(reports_text(report, "stacks"), stacks);
    assert_near(share(report, reports_row(report, "work"), "self"), 100 * 20 / ROUND, 1.5);
    g_autofree char *text = command_output("fwprof flat " DUMP);
    assert_contains(text, cause);
    g_autoptr(Command) json = command_run("fwprof flat --json " DUMP);
    assert_contains(json->err, cause);
    command_assert_refused("fwprof tree " DUMP, cause);
    command_assert_refused("fwprof export --format folded " DUMP, cause);
}

static void a_table_that_does_not_fit_gives_a_flat_profile_and_a_message(G_GNUC_UNUSED void **state)
{
    rig_build(.board = M3, .sources = "stack_shapes.c", .fwprof = true);
    assert_only_flat("unpatched", "not patched; run `fwprof patch`");

    /* A later step changes the code: here, one that never runs. */
    command_do("fwprof patch app.elf && arm-none-eabi-objcopy -O binary -j .text app.elf text");
    g_autofree char *address =
        command_output("arm-none-eabi-objdump -h app.elf | awk '$2 == \".text\" { print $4 }'");
    uint32_t start = (uint32_t)g_ascii_strtoull(address, NULL, 16);
    command_do("printf '\\001' | dd of=text bs=1 seek=%u conv=notrunc && "
               "arm-none-eabi-objcopy --update-section .text=text app.elf",
               rig_symbol("app.elf", "Default_Handler") - start);
    assert_only_flat("stale", "stale");

    rig_build(.board = M3, .sources = "stack_depth.c", .flags = "-DNO_STACKS", .fwprof = true);
    run(M3);
    command_assert_refused("fwprof tree " DUMP, "add FWPROF_UNWIND_FLASH()");
}

static void pull_reads_a_full_tree_while_the_core_runs(G_GNUC_UNUSED void **state)
{
    build(M3, "stack_maze.c", "-DFOREVER");
    g_autoptr(RigProbe) probe = rig_probe_start(.board = M3);
    unsigned writes = rig_probe_count("write 0x2");
    for (int i = 0; i < 3; i++) {
        command_do("fwprof pull --elf app.elf --openocd 127.0.0.1:%u", probe->tcl_port);
        g_autoptr(json_t) report = reports_json("graph");
        assert_near(total(report, "run_phase"), 100, 0.5);
        /* The first room calls these in the proportions 4 : 2 : 1. */
        json_t *room = reports_row(report, "room_120");
        assert_near(share(report, room, "total"), 100.0 * 4 / 7,
                    8 + share(report, room, "total_error"));
    }
    g_autofree char *text = command_output("fwprof graph");
    assert_contains(text, "Their tree was full");
    assert_int_equal(rig_probe_count("write 0x2"), writes);
    assert_int_equal(rig_probe_count("halt"), 0);
}

static void other_firmware_links_none_of_it(G_GNUC_UNUSED void **state)
{
    rig_build(.board = M3, .sources = "stack_depth.c", .flags = "-DNO_STACKS", .fwprof = true);
    rig_build(.board = M3, .sources = "stack_depth.c " FOOTPRINT_SOURCES,
              .flags = "-DNO_STACKS -Wl,--gc-sections", .elf = "sources.elf");
    g_autofree char *symbols = command_output("arm-none-eabi-nm app.elf sources.elf");
    assert_contains(symbols, "fwprof_state");
    assert_false(g_regex_match_simple("fwprof_.*(tree|stack|walk)", symbols, 0, 0));
}

static void works_from_sources_in_any_build(G_GNUC_UNUSED void **state)
{
    const char *const flags[] = {"-O0 -pg -DRATE=5000", "-Os -flto -DRATE=5000"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(flags); i++) {
        const char *board = i % 2 == 0 ? M3 : "microbit";
        g_autofree char *all =
            g_strconcat("-Wl,--gc-sections -L\"$BUILD\"/lib/cortex-m3 ", flags[i / 2], NULL);
        rig_build(.board = board, .sources = "stack_depth.c " FOOTPRINT_SOURCES, .flags = all);
        command_do("fwprof patch app.elf");
        run(board);
        g_autoptr(json_t) report = reports_json("graph " DUMP);
        assert_near(total(report, "level_110"), 100, 0.5);
    }
}

int main(void)
{
    command_enter_scratch("stacks");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measures_totals_on_every_core),
        cmocka_unit_test(a_handler_is_a_root),
        cmocka_unit_test(the_walk_is_neither_blocked_nor_lost_time),
        cmocka_unit_test(joins_stacks_with_counted_calls),
        cmocka_unit_test(stacks_sharpen_a_full_sample_table),
        cmocka_unit_test(gprof_charges_callers_of_unequal_cost_rightly),
        cmocka_unit_test(restores_a_tail_call_that_has_one_explanation),
        cmocka_unit_test(folded_stacks_keep_every_sample_and_any_name),
        cmocka_unit_test(shows_trees_in_both_directions),
        cmocka_unit_test(captures_keep_stacks_and_sum_them),
        cmocka_unit_test(a_table_that_does_not_fit_gives_a_flat_profile_and_a_message),
        cmocka_unit_test(pull_reads_a_full_tree_while_the_core_runs),
        cmocka_unit_test(other_firmware_links_none_of_it),
        cmocka_unit_test(works_from_sources_in_any_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
