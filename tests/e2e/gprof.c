/* Each option of `fwprof gprof`, on the profile that support/classic.h draws. */
#include "capture/bytes.h"
#include "support/check.h"
#include "support/classic.h"
#include "support/figures.h"
#include "support/generate.h"
#include "support/reports.h"
#include "support/rig.h"

#include <string.h>

#define ALL "clone.part.0 helper idle main only_child ping pong shared work"

static void check_names(const char *options, const char *kind, const char *expected)
{
    g_autoptr(GHashTable) figures = figures_read("fwprof gprof -b %s", options);
    g_autofree char *names = figures_names(figures, kind);
    assert_string_equal(names, expected);
}

static Figure figure(const char *options, const char *key)
{
    g_autoptr(GHashTable) figures = figures_read("fwprof gprof -b %s", options);
    return figures_get(figures, key);
}

static void check_prints(const char *options, const char *part)
{
    g_autofree char *report = command_output("fwprof gprof %s 2>&1", options);
    assert_contains(report, part);
}

static void check_usage_error(const char *options, const char *cause)
{
    g_autoptr(Command) command = command_run("fwprof gprof %s", options);
    assert_contains(command->err, cause);
    assert_string_equal(command->out, "");
    assert_int_equal(command->status, 2);
}

static int enter(void **state G_GNUC_UNUSED)
{
    classic_enter("gprof");
    return 0;
}

static void the_layout_is_gnus(void **state G_GNUC_UNUSED)
{
    /* With the hook excluded and the clone global, GNU gprof is right about this graph. */
    command_do("arm-none-eabi-gprof -b -q -E __gnu_mcount_nc | sed '/^Index/,$d' >expected && "
               "fwprof gprof -b -q | sed '/^Index/,$d' | diff expected - && "
               "arm-none-eabi-gprof -b -p >expected && fwprof gprof -b -p | diff expected -");
    check_prints("", "Call graph (explanation follows)");
    check_prints("", "\f\nIndex by function name\n");
    check_prints("-b", "] helper (classic.c)");
    check_prints("-b -w 200", "clone.part.0                              ");
    g_autoptr(GHashTable) explained = figures_read("fwprof gprof");
    g_autofree char *names = figures_names(explained, "entry");
    assert_string_equal(names, ALL);
}

static void the_hook_is_in_the_flat_profile_and_not_the_graph(void **state G_GNUC_UNUSED)
{
    assert_near(figure("", "flat __gnu_mcount_nc").self, 0.25, 0);
    assert_near(figure("", "entry main").percent, 100, 0);
    check_prints("-q", " of 39.75 seconds");
}

static void sections_and_selectors(void **state G_GNUC_UNUSED)
{
    check_names("-p", "entry", "");
    check_names("-Q", "entry", "");
    check_names("-P", "flat", "");
    check_names("--graph", "flat", "");
    check_names("-pwork --flat-profile=idle", "flat", "idle work");
    check_names("-pclassic.c -Pwork", "flat", "__gnu_mcount_nc " ALL);
    check_names("-Pclassic.c", "flat", "");
    check_names("-pclassic.c:work -p:clone.part.0", "flat", "clone.part.0 work");
    check_names("-pclassic.c:35 -pclone -pother.c:idle", "flat", "clone.part.0 work");
    check_names("-qwork", "entry", "only_child shared work");
    check_names("-qpong", "entry", "ping pong");
    check_names("--no-graph=work", "entry",
                "clone.part.0 helper idle main only_child ping pong shared");
    assert_near(figure("-pwork -pshared", "flat shared").percent, 80, 0);
    check_prints("-pnonesuch", "\"nonesuch\" names nothing in a.out");
}

static void excluding_hides_an_only_child_and_its_time(void **state G_GNUC_UNUSED)
{
    check_names("-e work", "entry", "clone.part.0 helper idle main ping pong shared");
    check_names("-E work", "entry", "clone.part.0 helper idle main ping pong shared");
    check_names("-e idle", "cycle", "");
    assert_near(figure("-e work", "entry main").children, 38.75, 0);
    assert_near(figure("-E work", "entry main").children, 26.75, 0);
    assert_near(figure("-E work", "entry main").percent, 100, 0);
    assert_near(figure("-E work", "entry shared").self, 2, 0);
    assert_near(figure("-E work", "flat only_child").self, 4, 0);
    assert_near(figure("-N work", "entry only_child").self, 0, 0);
    assert_near(figure("-E pong", "callee idle>ping").self, 3, 0);
}

static void focusing_can_change_the_total(void **state G_GNUC_UNUSED)
{
    check_names("-F work", "entry", "only_child shared work");
    check_names("-f work -e shared", "entry", "only_child work");
    assert_near(figure("-f work", "entry work").percent, 30.2, 0);
    assert_near(figure("-F work", "entry work").percent, 100, 0);
    assert_near(figure("-F work -E work", "entry shared").self, 6, 0);
    assert_near(figure("--time work", "entry idle").self, 0, 0);
}

static void arcs_are_deleted_and_functions_folded(void **state G_GNUC_UNUSED)
{
    check_names("-k pong/ping", "cycle", "");
    check_names("--bsd -k pong ping", "cycle", "");
    assert_near(figure("-k work/shared", "callee idle>shared").self, 8, 0);
    assert_int_equal(figure("-k /shared", "flat shared").calls, 0);
    check_names("-a", "entry", "clone.part.0 idle main only_child ping pong shared work");
    assert_near(figure("--no-static", "flat shared").self, 8.5, 0);
    assert_int_equal(figure("-a", "callee idle>shared").calls, 6);
    assert_near(figure("--bsd -u", "flat helper").self, 0.75, 0);
    assert_near(figure("--bsd -au", "flat shared").self, 8.75, 0);
}

static void static_calls_work_on_arm(void **state G_GNUC_UNUSED)
{
    assert_int_equal(figure("-c", "callee idle>unused").calls, 0);
    check_names("-c", "entry",
                "clone.part.0 helper idle main only_child ping pong shared unused work");
    assert_near(figure("-c", "entry idle").children, figure("", "entry idle").children, 0);
    check_prints("-bc", "0/1           idle (2)\n");
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, rig_symbol("a.out", "main"), 1);
    reports_save("a.out", profile, "only_main");
    check_names("-c only_main", "entry", "idle main work");
    assert_int_equal(figure("-c only_main", "callee work>only_child").calls, 0);
    assert_near(figure("-z", "flat unused").self, 0, 0);
    check_names("-z", "entry",
                "clone.part.0 helper idle main only_child ping pong shared unused work");
}

static void by_line(void **state G_GNUC_UNUSED)
{
    check_prints("-bl", " 8.00        4     2.00     2.00  shared (classic.c:12 @ 80");
    check_prints("-bl", " 2.00    0.00       1/4           work (classic.c:35 @ 80");
    check_prints("-bl", " 4.00    0.00       2/4           work (classic.c:36 @ 80");
    check_prints("-blL", "/scratch/gprof/classic.c:12 @ ");
    check_names("--inline-file-names -pwork", "flat", "work (classic.c:33)");
    assert_near(figure("-l -pclassic.c:12 | sed 's/ @.*//'", "flat shared (classic.c:12").percent,
                100, 0);
}

static void write_with_blocks(void)
{
    g_autoptr(GByteArray) out = generate_gmon_header();
    bytes_append_u8(out, 2);
    bytes_append_u32(out, 1);
    bytes_append_u32(out, rig_symbol("a.out", "shared") + 10);
    bytes_append_u32(out, 3000000000);
    generate_save(out, "blocks");
}

static void annotated_source_and_execution_counts(void **state G_GNUC_UNUSED)
{
    check_prints("-A", "                void shared(void)\n           4 -> {\n");
    check_prints("-A", "                void unused(void)\n       ##### -> {\n");
    check_prints("-A -t 1", "Count\n\n       44         10\n\nExecution");
    check_prints("-Awork", "void shared(void)\n                {\n");
    check_prints("-Jshared", "void shared(void)\n                {\n");
    check_prints("-C", "classic.c:12: (shared:0x80");
    command_do("fwprof gprof -C -m 6 | test $(wc -l) = 3");

    write_with_blocks();
    command_do("fwprof gprof -s a.out gmon.out blocks blocks");
    check_prints("-A a.out gmon.sum", "  6000000000 ->     sink++;\n");
    check_prints("-Cshared -l a.out gmon.sum", ") 6000000000 executions\n");

    command_do("mkdir moved && mv classic.c moved");
    check_prints("-A", "classic.c is missing; give -I");
    check_prints("-A -I nowhere:moved", "           4 -> {\n");
}

static void a_sum_does_not_wrap(void **state G_GNUC_UNUSED)
{
    uint16_t bucket = 40000;
    uint32_t work = rig_symbol("a.out", "work");
    g_autoptr(GByteArray) out = generate_gmon_header();
    generate_gmon_histogram(out, work, work + 2, &bucket, 1, 100);
    generate_save(out, "long");
    g_autofree char *report =
        command_output("fwprof gprof -s a.out long long && fwprof gprof --sum a.out gmon.sum long");
    assert_string_equal(report, "");
    assert_near(figure("a.out gmon.sum", "flat work").self, 1200, 0);
    g_autoptr(GHashTable) gnu = figures_read("arm-none-eabi-gprof -bp a.out gmon.sum");
    assert_near(figures_get(gnu, "flat work").self, 1200, 0);
    command_assert_refused("fwprof gprof -s a.out long missing", "cannot read missing");
    assert_near(figure("a.out gmon.sum", "flat work").self, 1200, 0);
}

static void short_runs_have_no_zeros_and_rates_are_reconciled(void **state G_GNUC_UNUSED)
{
    classic_write("short", 1000000);
    assert_near(figure("a.out short", "flat helper").self, 0.00005, 0);
    assert_near(figure("a.out short", "entry work").children, 0.001, 0);
    check_prints("-bp a.out short", "0.000050        5     0.01     0.01  helper");
    check_prints("-bp a.out short", "0.000025        6    0.004    0.004  clone.part.0");
    classic_write("slow", 50);
    assert_near(figure("a.out gmon.out slow", "flat idle").self, 48,
                2 * 0.015); /* a sample a file */
    ;
}

static void freebsds_meanings(void **state G_GNUC_UNUSED)
{
    check_names("--bsd -l", "entry", "");
    check_names("-L --bsd", "flat", "");
    check_names("--bsd -s", "entry", ALL);
    command_do("test -f gmon.sum");
    check_prints("--bsd -b", "descendents");
    check_prints("--bsd -b", "ms/call  name    \n 40.0      16.00    16.00        1 16000.00");
    check_names("--bsd -C 3", "cycle", "ping");
    check_names("--bsd -C 2", "cycle", "");
    check_prints("--bsd -C 2", "members:\n\tpong to ping with 9 calls\n\n");
    assert_near(figure("--bsd -C 2", "entry ping").children, 5, 0);
    assert_int_equal(figure("--bsd -C 2", "caller pong>ping").calls, 9);
    assert_int_equal(figure("--bsd -C 2", "flat ping").calls, 10);
    classic_write("a.out.gmon", 50);
    assert_near(figure("--bsd", "flat idle").self, 32, 0);
}

static void a_capture_needs_no_elf(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, rig_symbol("a.out", "work"), 1000);
    profile->dropped_calls = 7;
    reports_save("a.out", profile, "profile.fwprof");
    command_assert_refused("fwprof gprof --bsd -K a.out gmon.out", "gmon.out is not one");
    check_prints("a.out profile.fwprof", "lost 7 calls");
    command_do("rm a.out");
    check_names("--bsd -K", "flat", "work");
    check_names("--bsd -K a.out profile.fwprof", "flat", "work");
    assert_near(figure("profile.fwprof profile.fwprof", "flat work").self, 0.002, 0);
    command_assert_refused("fwprof gprof", "cannot read a.out");
}

static void names_are_right_and_stay_text(void **state G_GNUC_UNUSED)
{
    reports_write_file("a.cpp", "namespace n { int f(int x) { return x; } }\n"
                                "static void twin() {} void (*a)() = twin;\n");
    reports_write_file("b.cpp",
                       "static void twin() {} void (*b)() = twin;\n"
                       "extern \"C\" void snprintf() {}\n"
                       "extern \"C\" void sniprintf() __attribute__((alias(\"snprintf\")));\n"
                       "void odd() asm(\"\\\"odd\\033[2J\\\"\"); void odd() {}\n");
    command_do("arm-none-eabi-g++ -mthumb -fno-exceptions -fno-builtin -nostdlib -e 0 a.cpp b.cpp");
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, 0x1FFF0000, 1);
    reports_save("a.out", profile, "p");
    check_names(
        "-z p", "flat",
        "<unknown 0x1fff0000> n::f(int) odd\\x1b[2J snprintf twin() (a.cpp) twin() (b.cpp)");
    check_names("-z -pn::f -pb.cpp:twin p", "flat", "n::f(int) twin() (b.cpp)");
    check_names("-z -pn::f --no-demangle p", "flat", "_ZN1n1fEi");
}

static void what_is_not_supported_is_refused_by_name(void **state G_GNUC_UNUSED)
{
    check_usage_error("-br", "-r (--function-ordering) is not supported");
    check_usage_error("--file-ordering map", "-R (--file-ordering) is not supported");
    check_usage_error("--frobnicate", "--frobnicate is not supported");
    check_usage_error("-bj", "-j is not supported");
    check_usage_error("--bsd -p", "-p is not supported with --bsd");
    check_usage_error("--demangle=java", "--demangle=java is not supported");
    check_usage_error("-k main", "-k takes FROM/TO");
    check_usage_error("--bsd -k main", "two names");
    check_usage_error("--bsd -C x", "-C takes a whole number");
    check_usage_error("-e", "-e needs a value");
    check_prints("--help", "Usage: fwprof gprof");
    check_prints("-v", "fwprof 0.");
    command_assert_refused("fwprof gprof >/dev/full", "cannot write the report");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_layout_is_gnus, enter),
        cmocka_unit_test(the_hook_is_in_the_flat_profile_and_not_the_graph),
        cmocka_unit_test(sections_and_selectors),
        cmocka_unit_test(excluding_hides_an_only_child_and_its_time),
        cmocka_unit_test(focusing_can_change_the_total),
        cmocka_unit_test(arcs_are_deleted_and_functions_folded),
        cmocka_unit_test(static_calls_work_on_arm),
        cmocka_unit_test(by_line),
        cmocka_unit_test(what_is_not_supported_is_refused_by_name),
        cmocka_unit_test(a_sum_does_not_wrap),
        cmocka_unit_test(short_runs_have_no_zeros_and_rates_are_reconciled),
        cmocka_unit_test_setup(annotated_source_and_execution_counts, enter),
        cmocka_unit_test_setup(freebsds_meanings, enter),
        cmocka_unit_test_setup(a_capture_needs_no_elf, enter),
        cmocka_unit_test_setup(names_are_right_and_stay_text, enter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
