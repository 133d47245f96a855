/* `fwprof prof`, on the profile that support/classic.h draws. */
#include "support/check.h"
#include "support/classic.h"
#include "support/reports.h"
#include "support/rig.h"

#include <string.h>

static void check_names(const char *options, const char *expected)
{
    g_autofree char *names = command_output(
        "fwprof prof %s a.out gmon.out >table && sed 1d table | cut -c30- | xargs", options);
    assert_string_equal(g_strchomp(names), expected);
}

static int enter(void **state G_GNUC_UNUSED)
{
    classic_enter("prof");
    return 0;
}

static void the_table_and_its_orders(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = command_output("cp gmon.out mon.out && fwprof prof");
    assert_contains(table, " %time   seconds      calls  name\n"
                           "  40.0     16.00          1  idle\n"
                           "  20.0      8.00          4  shared\n");
    assert_contains(table, "   1.2      0.50          5  <statics of classic.c>\n");
    assert_contains(table, "   0.6      0.25             __gnu_mcount_nc\n");
    check_names("-a",
                "idle shared pong only_child ping work main helper clone.part.0 __gnu_mcount_nc");
    check_names("-an",
                "pong ping clone.part.0 helper shared only_child work idle main __gnu_mcount_nc");
    check_names(
        "-alz",
        "only_child shared helper clone.part.0 unused work pong ping idle main __gnu_mcount_nc");
}

static void a_sum_that_mon_out_cannot_hold_is_kept_whole(void **state G_GNUC_UNUSED)
{
    g_autofree char *first = command_output("fwprof prof -s a.out gmon.out gmon.out 2>&1");
    g_autofree char *second = command_output("fwprof prof a.out mon.sum");
    assert_contains(first, "mon.sum is in gmon.out's format");
    assert_contains(first, second);
    assert_contains(second, "32.00          2  idle");
}

static void the_plot_shows_peaks_and_a_cumulative_curve(void **state G_GNUC_UNUSED)
{
    g_autofree char *plot = command_output("fwprof prof -v a.out gmon.out");
    assert_contains(plot, "time against address, from 4,000 samples");
    assert_contains(plot, "*+ 100%\n");
    assert_contains(plot, "\n 40.0% +");
    assert_contains(plot, "  idle\n");
    command_do("fwprof prof -v a.out gmon.out | test $(wc -L) -le 80");

    g_autofree char *start = command_output("fwprof prof -v -0 -25 a.out gmon.out");
    assert_contains(start, "  shared\n");
    assert_null(strstr(start, "idle"));
    assert_null(strstr(start, "*+ 100%"));
}

static void count_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *name,
                          const char **keys G_GNUC_UNUSED, const char **values G_GNUC_UNUSED,
                          gpointer seen, GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(seen, "%s ", name);
}

static void the_svg_spans_regions_and_keeps_names_as_text(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, rig_symbol("a.out", "work"), 500);
    reports_add_samples(profile, 0x20000000, 250);
    profile->blocked = 250;
    command_do("arm-none-eabi-objcopy --redefine-sym 'work=<script>&\"' a.out odd.elf");
    reports_save("odd.elf", profile, "p");
    g_autofree char *svg = command_output("fwprof prof -v -o plot.svg p && cat plot.svg");
    g_autoptr(GString) seen = g_string_new(NULL);
    const GMarkupParser parser = {.start_element = count_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, seen, NULL);
    assert_true(g_markup_parse_context_parse(context, svg, -1, NULL));
    assert_true(g_markup_parse_context_end_parse(context, NULL));
    assert_contains(seen->str, "polyline");
    assert_null(strstr(seen->str, "script"));
    assert_contains(svg, "<title>50.00% at 0x0000");
    assert_contains(svg, "&lt;script&gt;&amp;&quot;</text>");
    assert_contains(svg, "&lt;unknown 0x20000000&gt;");
    assert_contains(svg, "25.0% of them with no address");
    command_do("cp p before && ! fwprof prof -o p p && cmp p before");
}

static void no_samples_and_wrong_usage(void **state G_GNUC_UNUSED)
{
    g_autoptr(Profile) profile = profile_new();
    reports_save("a.out", profile, "p");
    command_do("fwprof prof -z p >all && fwprof prof -v -99 p >>all && fwprof prof -o p.svg p && "
               "! grep -iw 'nan\\|inf' all p.svg");
    static const char *const WRONG[] = {"-x", "-ln", "-10", "-v -60 -40", "-v -101", "-v -1 -2 -3"};
    for (size_t i = 0; i < G_N_ELEMENTS(WRONG); i++) {
        g_autoptr(Command) command = command_run("fwprof prof %s p", WRONG[i]);
        assert_int_equal(command->status, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_and_its_orders),
        cmocka_unit_test(a_sum_that_mon_out_cannot_hold_is_kept_whole),
        cmocka_unit_test(the_plot_shows_peaks_and_a_cumulative_curve),
        cmocka_unit_test(the_svg_spans_regions_and_keeps_names_as_text),
        cmocka_unit_test(no_samples_and_wrong_usage),
    };
    return cmocka_run_group_tests(tests, enter, NULL);
}
