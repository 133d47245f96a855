/* `fwprof graph` on firmware that really ran, with the calls that its hook was handed. */
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"

#include <string.h>

#define assert_arc(report, caller, callee, calls)                                                  \
    assert_int_equal(reports_calls(reports_arc(report, caller, callee)), calls)

static Profile *run_shapes(const char *board, const char *flags, bool clang)
{
    command_enter_scratch("graph");
    rig_build(.board = board, .sources = "call_shapes.c call_log.c", .flags = flags,
              .libc = RIG_NO_LIBC, .clang = clang);
    Profile *profile = reports_run(board);
    reports_save("app.elf", profile, "profile.fwprof");
    return profile;
}

/* The firmware's source says who calls whom, whatever the compiler made of it. */
static void check_calls_as_written(const json_t *report, bool unhooked_jumps, bool loses_caller)
{
    const struct {
        const char *caller;
        const char *callee;
        int64_t calls;
    } WRITTEN[] = {
        {"main", "drive", 1},
        {"drive", "leaf", 2},
        {"drive", "jumps_to_leaf", 3},
        {"drive", "jumps_twice", 5},
        {"jumps_twice", "jumps_to_leaf", 5},
        {"jumps_to_leaf", "leaf", 8},
        {"drive", "jumps_unhooked", unhooked_jumps ? REPORTS_UNCOUNTED : REPORTS_ABSENT},
        {"jumps_unhooked", "leaf", 7},
        {"drive", "pointed_at", 11},
        {"drive", "pointed_at_too", 11},
        {"drive", "jumps_by_pointer", 13},
        {"jumps_by_pointer", "pointed_at", 13},
        {"pointed_at", "leaf", 24},
        {"drive", "in_ram", 17},
        {"in_ram", "leaf", 17},
        {loses_caller ? "<unknown caller>" : "drive", "saves_high_registers", 19},
        {"<interrupt>", "PendSV_Handler", 23},
        {"PendSV_Handler", "handler_work", 23},
        {"<interrupt>", "SVC_Handler", unhooked_jumps ? REPORTS_UNCOUNTED : REPORTS_ABSENT},
        {"SVC_Handler", "service", 29},
        {"drive", "ping", 1},
        {"ping", "pong", 4},
        {"pong", "ping", 4},
        {"pong", "leaf", 4},
        {"drive", "recurses", 1},
        {"recurses", "recurses", 6},
        {"drive", "ends_in_a_call", 1},
        {"ends_in_a_call", "never_returns", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(WRITTEN); i++) {
        int64_t calls = reports_calls(reports_arc(report, WRITTEN[i].caller, WRITTEN[i].callee));
        if (calls != WRITTEN[i].calls) {
            fail_msg("%s -> %s: %" G_GINT64_FORMAT, WRITTEN[i].caller, WRITTEN[i].callee, calls);
        }
    }
    assert_int_equal(json_array_size(json_object_get(report, "arcs")),
                     G_N_ELEMENTS(WRITTEN) - (unhooked_jumps ? 0 : 2));
    assert_int_equal(reports_calls(reports_row(report, "leaf")), 62);
    assert_int_equal(reports_calls(reports_row(report, "never_called")), 0);
    assert_int_equal(reports_calls(reports_row(report, "jumps_unhooked")), REPORTS_UNCOUNTED);
}

static void tail_calls_and_veneers_invent_no_callers(void **state)
{
    (void)state;
    static const char *const FLAGS[] = {"-pg", "-pg -Os", "-pg -mpure-code"};
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
        profile_free(run_shapes("mps2-an385", FLAGS[i], false));
        command_do("arm-none-eabi-nm app.elf | grep __in_ram_veneer");
        g_autoptr(json_t) report = reports_json("graph");
        check_calls_as_written(report, true, false);
    }
}

static void clang_and_its_thunks_give_the_same_graph(void **state)
{
    (void)state;
    profile_free(run_shapes("mps2-an385", "-Xclang -pg -meabi gnu", true));
    g_autoptr(json_t) report = reports_json("graph");
    check_calls_as_written(report, true, false);
}

static void armv6m_shows_no_false_caller(void **state)
{
    (void)state;
    profile_free(run_shapes("microbit", "-pg", false));
    g_autoptr(json_t) report = reports_json("graph");
    check_calls_as_written(report, false, true);
    assert_int_equal(reports_calls(reports_row(report, "saves_high_registers")), 19);
}

static void a_return_address_that_explains_nothing_is_an_unknown_caller(void **state)
{
    (void)state;
    g_autoptr(Profile) profile = run_shapes("microbit", "-pg", false);
    const ProfileArc into_drive = g_array_index(profile->arcs, ProfileArc, 0);
    uint32_t callee = rig_symbol("app.elf", "never_called");
    ProfileArc garbage[] = {
        {.from = into_drive.from, .self = callee, .count = 1}, /* after a call to another */
        {.from = rig_symbol("app.elf", "leaf") + 2, .self = callee, .count = 2},
        {.from = 0x12345678, .self = callee, .count = 4},
        {.from = 0, .self = callee, .count = 8},
    };
    g_array_append_vals(profile->arcs, garbage, G_N_ELEMENTS(garbage));
    reports_save("app.elf", profile, "profile.fwprof");
    g_autoptr(json_t) report = reports_json("graph");
    assert_arc(report, "<unknown caller>", "never_called", 15);
}

static double total_of(const json_t *report, const char *name)
{
    return reports_number(reports_row(report, name), "total");
}

static void time_reaches_the_callers_and_the_hooks_does_not(void **state)
{
    (void)state;
    profile_free(run_shapes("mps2-an385", "-pg", false));
    g_autoptr(json_t) report = reports_json("graph");
    g_autoptr(RigCounts) counts = rig_counts_read("app.elf");
    static const char *const UNDER_DRIVE[] = {"drive",          "leaf",
                                              "jumps_to_leaf",  "jumps_twice",
                                              "jumps_unhooked", "pointed_at",
                                              "pointed_at_too", "jumps_by_pointer",
                                              "in_ram",         "saves_high_registers",
                                              "ping",           "pong",
                                              "recurses",       "ends_in_a_call",
                                              "never_returns"};
    uint64_t instructions = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(UNDER_DRIVE); i++) {
        instructions += rig_counts_in(counts, UNDER_DRIVE[i]);
        assert_near(reports_self(report, UNDER_DRIVE[i]), rig_counts_in(counts, UNDER_DRIVE[i]), 0);
    }
    assert_near(total_of(report, "drive"), instructions, 1e-6);
    assert_near(total_of(report, "<interrupt>"),
                rig_counts_in(counts, "PendSV_Handler") + rig_counts_in(counts, "handler_work") +
                    rig_counts_in(counts, "SVC_Handler") + rig_counts_in(counts, "service"),
                1e-6);
    assert_string_equal(reports_text(reports_row(report, "__gnu_mcount_nc"), "kind"), "profiler");
    assert_string_equal(reports_text(reports_row(report, "fwprof_log_call"), "kind"), "profiler");
    assert_string_equal(reports_text(reports_row(report, "____gnu_mcount_nc_veneer"), "kind"),
                        "profiler");

    const json_t *cycle = json_array_get(json_object_get(report, "recursion"), 0);
    assert_int_equal(json_array_size(json_object_get(cycle, "members")), 2);
    assert_near(reports_number(cycle, "total"),
                reports_self(report, "ping") + reports_self(report, "pong") +
                    reports_self(report, "leaf") * 4 / 62,
                1e-6);

    g_autofree char *graph = command_output("fwprof graph");
    assert_contains(graph, "<cycle 1> of 2 functions");
    assert_contains(graph, "-> recurses (recursion)");
    assert_contains(graph, "Totals are estimates");
    g_autofree char *flat = command_output("fwprof flat");
    assert_contains(strstr(flat, "\nThe profiler's own code:\n"), "__gnu_mcount_nc");
}

static void counts_from_a_full_table_are_marked(void **state)
{
    (void)state;
    g_autoptr(Profile) profile = run_shapes("mps2-an385", "-pg", false);
    uint64_t leaf = rig_symbol("app.elf", "leaf");
    g_array_append_val(profile->incomplete, leaf);
    profile->dropped_calls = 1234;
    profile->arc_bytes_needed = 12288;
    reports_save("app.elf", profile, "profile.fwprof");
    static const char *const REPORTS[] = {"flat", "graph"};
    for (size_t i = 0; i < G_N_ELEMENTS(REPORTS); i++) {
        g_autofree char *text = command_output("fwprof %s", REPORTS[i]);
        assert_contains(text, "1,234 calls");
        assert_contains(text, "FWPROF_ARC_RAM(12288)");
        assert_contains(text, ">=62");
        g_autoptr(json_t) report = reports_json("%s", REPORTS[i]);
        assert_true(json_is_true(json_object_get(reports_row(report, "leaf"), "incomplete")));
        assert_null(json_object_get(reports_row(report, "drive"), "incomplete"));
    }
}

static void filters_work_alike_in_every_report(void **state)
{
    (void)state;
    profile_free(run_shapes("mps2-an385", "-pg", false));
    static const char *const REPORTS[] = {"flat",           "flat --by line", "flat --by address",
                                          "flat --inlines", "graph",          "annotate"};
    for (size_t i = 0; i < G_N_ELEMENTS(REPORTS); i++) {
        g_autoptr(json_t) some =
            reports_json("%s --focus 'p?ng' --focus 'jumps*' --ignore 'jumps_t*'", REPORTS[i]);
        assert_non_null(reports_row(some, "pong"));
        assert_non_null(reports_row(some, "jumps_by_pointer"));
        assert_null(reports_row(some, "jumps_twice"));
        assert_null(reports_row(some, "leaf"));
        assert_null(reports_arc(some, "drive", "jumps_twice"));

        g_autoptr(json_t) top = reports_json("%s --top 2", REPORTS[i]);
        const json_t *rows = json_object_get(top, "functions");
        const char *const AFTER_TOP[] = {"profiler", "others", NULL};
        assert_false(g_strv_contains(AFTER_TOP, reports_text(json_array_get(rows, 1), "kind")));
        assert_true(g_strv_contains(AFTER_TOP, reports_text(json_array_get(rows, 2), "kind")));
        assert_true(reports_self_where(top, "kind", "others") > 0);

        g_autoptr(json_t) by_file = reports_json("%s --focus call_log.c", REPORTS[i]);
        assert_non_null(reports_row(by_file, "call_log_print"));
        assert_null(reports_row(by_file, "leaf"));
    }
    /* An only child is no exception. */
    g_autofree char *text = command_output("fwprof graph --ignore handler_work");
    assert_null(strstr(text, "handler_work"));
    assert_contains(text, "<1 other>");
}

static void static_calls_are_added_and_move_no_time(void **state)
{
    (void)state;
    profile_free(run_shapes("mps2-an385", "-pg", false));
    g_autoptr(json_t) counted = reports_json("graph");
    g_autoptr(json_t) report = reports_json("graph --static");
    assert_arc(counted, "never_called", "leaf", REPORTS_ABSENT);
    assert_arc(report, "never_called", "leaf", 0);
    assert_arc(report, "never_returns", "call_log_print", REPORTS_UNCOUNTED);
    assert_arc(report, "drive", "in_ram", 17);
    assert_arc(report, "leaf", "__gnu_mcount_nc", REPORTS_ABSENT);
    assert_near(total_of(report, "main"), total_of(counted, "main"), 0);
}

/* "caller callee" for each branch to another function, by address. */
#define OBJDUMP_CALLS                                                                              \
    "arm-none-eabi-objdump -d --no-show-raw-insn app.elf | awk '"                                  \
    "/^[0-9a-f]+ </ { from = $1; sub(/^0+/, \"\", from) }"                                         \
    "$2 ~ /^(bl|b(l|eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)?(\\.[nw])?)$/ && $4 ~ /^<[^+]*>$/ &&"     \
    "($3 != from || $2 == \"bl\") { print from, $3 }' | sort -u"

static void static_calls_match_objdump_on_newlib(void **state)
{
    (void)state;
    command_enter_scratch("graph");
    reports_write_file("main.c",
                       "#include <math.h>\n#include <stdio.h>\nvolatile double x;\n"
                       "int main(void) { char s[9]; return sprintf(s, \"%f\", pow(x, x)); }\n");
    rig_build(.board = "mps2-an385", .sources = "main.c", .flags = "-lm", .libc = RIG_NEWLIB);
    g_autoptr(Profile) profile = profile_new();
    reports_save("app.elf", profile, "profile.fwprof");
    g_autoptr(json_t) report = reports_json("graph --static");
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    size_t index;
    json_t *item;
    json_array_foreach(json_object_get(report, "functions"), index, item)
    {
        g_hash_table_insert(addresses, GUINT_TO_POINTER((guint)reports_number(item, "id")),
                            GUINT_TO_POINTER((guint)reports_number(item, "address")));
    }
    g_autoptr(GString) ours = g_string_new("\n");
    json_array_foreach(json_object_get(report, "arcs"), index, item)
    {
        gpointer caller = GUINT_TO_POINTER((guint)reports_number(item, "caller"));
        gpointer callee = GUINT_TO_POINTER((guint)reports_number(item, "callee"));
        g_string_append_printf(ours, "%x %x\n",
                               GPOINTER_TO_UINT(g_hash_table_lookup(addresses, caller)),
                               GPOINTER_TO_UINT(g_hash_table_lookup(addresses, callee)));
    }
    g_autofree char *listing = command_output("%s", OBJDUMP_CALLS);
    g_auto(GStrv) theirs = g_strsplit(g_strchomp(listing), "\n", -1);
    for (char **pair = theirs; *pair != NULL; pair++) {
        g_autofree char *line = g_strconcat("\n", *pair, "\n", NULL);
        assert_contains(ours->str, line);
    }
    /* libgcc also jumps into the middle of its routines, which the filter above leaves out. */
    assert_true(g_strv_length(theirs) > 200);
    assert_in_range(json_array_size(json_object_get(report, "arcs")) - g_strv_length(theirs), 0,
                    10);
}

static void without_hooks_it_says_how_to_get_a_graph(void **state)
{
    (void)state;
    profile_free(run_shapes("mps2-an385", "", false));
    g_autofree char *text = command_output("fwprof graph");
    assert_contains(text, "with -pg");
    g_autoptr(json_t) report = reports_json("graph");
    assert_int_equal(reports_calls(reports_row(report, "leaf")), REPORTS_UNCOUNTED);
    g_autofree char *in_code = command_output("fwprof graph --static --focus pong");
    assert_contains(in_code, "-> leaf (in the code)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tail_calls_and_veneers_invent_no_callers),
        cmocka_unit_test(clang_and_its_thunks_give_the_same_graph),
        cmocka_unit_test(armv6m_shows_no_false_caller),
        cmocka_unit_test(a_return_address_that_explains_nothing_is_an_unknown_caller),
        cmocka_unit_test(counts_from_a_full_table_are_marked),
        cmocka_unit_test(filters_work_alike_in_every_report),
        cmocka_unit_test(static_calls_are_added_and_move_no_time),
        cmocka_unit_test(static_calls_match_objdump_on_newlib),
        cmocka_unit_test(without_hooks_it_says_how_to_get_a_graph),
        cmocka_unit_test(time_reaches_the_callers_and_the_hooks_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
