/* Reports fit a terminal and have colour there, and nowhere else. `script` supplies the terminal.
 */
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"

#include <string.h>

static const char *const REPORTS[] = {
    "flat", "flat --by line", "flat --by file", "flat --by address", "graph", "annotate drive"};

static int profile_long_names(void **state)
{
    (void)state;
    command_enter_scratch("terminal");
    rig_build(.board = "mps2-an385", .sources = "call_shapes.c call_log.c", .libc = RIG_NO_LIBC,
              .flags =
                  "-pg -Dleaf=a_name_that_goes_on_and_on_and_on_and_on_and_on_and_on_and_on_and_"
                  "on_and_on_and_on_and_on_and_on_to_its_end");
    g_autoptr(Profile) profile = reports_run("mps2-an385");
    profile->blocked = 1000;
    reports_save("app.elf", profile, "profile.fwprof");
    return 0;
}

static char *on_terminal(unsigned columns, const char *environment, const char *report)
{
    return command_output("script -qec 'stty cols %u; unset NO_COLOR; TERM=xterm LC_ALL=C.UTF-8 %s "
                          "fwprof %s' /dev/null </dev/null | tr -d '\\r'",
                          columns, environment, report);
}

static void every_line_fits(void **state)
{
    (void)state;
    static const unsigned WIDTHS[] = {64, 80, 132};
    for (size_t i = 0; i < G_N_ELEMENTS(REPORTS) * G_N_ELEMENTS(WIDTHS); i++) {
        unsigned columns = WIDTHS[i % G_N_ELEMENTS(WIDTHS)];
        g_autofree char *text =
            on_terminal(columns, "NO_COLOR=1", REPORTS[i / G_N_ELEMENTS(WIDTHS)]);
        assert_contains(text, " samples in ");
        assert_null(strchr(text, '\033'));
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line != NULL; line++) {
            if (g_utf8_strlen(*line, -1) > columns) {
                fail_msg("wider than %u: %s", columns, *line);
            }
        }
    }
}

static void colour_bars_and_limits_are_for_terminals_only(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(REPORTS); i++) {
        g_autofree char *coloured = on_terminal(100, "", REPORTS[i]);
        assert_contains(coloured, "\033[1m");
        g_autofree char *piped = command_output("COLUMNS=40 fwprof %s", REPORTS[i]);
        assert_null(strchr(piped, '\033'));
        assert_true(g_str_is_ascii(piped));
        assert_null(strstr(piped, "--top 0"));
    }
    g_autofree char *flat = on_terminal(80, "", "flat --by line");
    assert_contains(flat, "\xe2\x96\x88");
    assert_contains(flat, "...");
    assert_contains(flat, "its_end");
    assert_contains(flat, "--top 0 for all");
    g_autofree char *all = on_terminal(80, "LC_ALL=C", "flat --top 0");
    assert_contains(all, "#");
    assert_null(strstr(all, "others"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_fits),
        cmocka_unit_test(colour_bars_and_limits_are_for_terminals_only),
    };
    return cmocka_run_group_tests(tests, profile_long_names, NULL);
}
