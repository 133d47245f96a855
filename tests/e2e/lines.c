/* Reports below the function, against binutils on firmware whose instructions were all counted. */
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"

#include <inttypes.h>
#include <string.h>

static const char MIX_H[] = "static inline unsigned rotate(unsigned x)\n"
                            "{\n"
                            "    return (x << 5 | x >> 27) * 33;\n"
                            "}\n"
                            "static inline unsigned mix(unsigned sum, unsigned byte)\n"
                            "{\n"
                            "    return byte & 1 ? rotate(sum ^ byte) + 7 : sum * 5 + byte;\n"
                            "}\n";

static const char SUM_C[] = "#include \"mix.h\"\n"
                            "volatile unsigned char data[256];\n"
                            "volatile unsigned result;\n"
                            "__attribute__((noinline)) unsigned checksum(unsigned sum)\n"
                            "{\n"
                            "    /* every byte counts */\n"
                            "    for (unsigned i = 0; i < sizeof data; i++)\n"
                            "\tsum = mix(sum, data[i] + i);\n"
                            "    return sum ^ 0x12345678;\n"
                            "}\n"
                            "int main(void)\n"
                            "{\n"
                            "    for (int i = 0; i < 20; i++)\n"
                            "        result = checksum(mix(result, data[i]));\n"
                            "    return 0;\n"
                            "}\n";

static Profile *run_checksum(const char *flags, bool clang)
{
    command_enter_scratch("lines");
    reports_write_file("src/mix.h", MIX_H);
    reports_write_file("src/sum.c", SUM_C);
    rig_build(.board = "mps2-an385", .sources = "src/sum.c", .flags = flags, .clang = clang);
    Profile *profile = reports_run("mps2-an385");
    reports_save("app.elf", profile, "profile.fwprof");
    return profile;
}

static void add_to(GHashTable *sums, const char *key, double samples)
{
    gssize sum = GPOINTER_TO_INT(g_hash_table_lookup(sums, key)) + (gssize)samples;
    g_hash_table_insert(sums, g_strdup(key), GINT_TO_POINTER(sum));
}

/* Takes the report's rows from `sums`, by name, by file, or by file and line. */
static void subtract_rows(GHashTable *sums, const char *arguments, const char *key)
{
    g_autoptr(json_t) report = reports_json("flat %s", arguments);
    size_t index;
    json_t *row;
    json_array_foreach(json_object_get(report, "functions"), index, row)
    {
        g_autofree char *place = g_strdup_printf("%s:%.0f", reports_text(row, "file"),
                                                 json_number_value(json_object_get(row, "line")));
        add_to(sums, key != NULL ? reports_text(row, key) : place, -reports_number(row, "self"));
    }
}

/* Adds what addr2line says of each sample: the innermost function, the file, and the line. */
static void add_addr2line(GHashTable *sums, const Profile *profile)
{
    g_autoptr(GString) command = g_string_new("arm-none-eabi-addr2line -fs -e app.elf");
    for (guint i = 0; i < profile->samples->len; i++) {
        g_string_append_printf(command, " %" PRIx64,
                               g_array_index(profile->samples, ProfileSample, i).address);
    }
    g_autofree char *output = command_output("%s | sed 's/ (discr.*//; s/:?/:0/'", command->str);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (size_t i = 0; i < profile->samples->len; i++) {
        double count = (double)g_array_index(profile->samples, ProfileSample, i).count;
        add_to(sums, lines[2 * i], count);
        add_to(sums, lines[2 * i + 1], 2 * count); /* for the rows by line, and by address */
        add_to(sums, g_strdelimit(lines[2 * i + 1], ":", '\0'), count);
    }
}

static void rows_match_addr2line(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        bool clang;
    } BUILDS[] = {
        {"-gdwarf-5", false},
        {"-gdwarf-4", false},
        {"-gdwarf-2 -Os", false},
        {"-O0", false},
        {"-gz -ffunction-sections -Wl,--gc-sections", false},
        {"-flto", false},
        {"-gdwarf-4", true},
        {"-gdwarf-5", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BUILDS); i++) {
        g_autoptr(Profile) profile = run_checksum(BUILDS[i].flags, BUILDS[i].clang);
        if (BUILDS[i].clang) {
            /* addr2line 2.40 misses the inlines in clang's DWARF 5; the code is the same. */
            rig_build(.board = "mps2-an385", .sources = "src/sum.c", .flags = "-gdwarf-4",
                      .clang = true);
        }
        g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        add_addr2line(sums, profile);
        assert_true(GPOINTER_TO_INT(g_hash_table_lookup(sums, "mix.h")) > 1000);
        subtract_rows(sums, "--inlines", "name");
        subtract_rows(sums, "--by file", "file");
        subtract_rows(sums, "--by line", NULL);
        subtract_rows(sums, "--by address", NULL);
        GHashTableIter entries;
        gpointer key;
        gpointer left;
        for (g_hash_table_iter_init(&entries, sums);
             g_hash_table_iter_next(&entries, &key, &left);) {
            if (left != NULL) {
                fail_msg("%s: %s is off by %d", BUILDS[i].flags, (char *)key,
                         GPOINTER_TO_INT(left));
            }
        }
    }
}

static void discarded_code_never_runs(void **state)
{
    (void)state;
    command_enter_scratch("lines");
    reports_write_file("a.c",
                       "volatile int sink;\n"
                       "static inline void bump(void) { sink += 3; }\n"
                       "void dead_twin(void) { sink = 1; }\n"
                       "void dead_and_long(void) { bump(); bump(); bump(); bump(); bump(); }\n"
                       "void live(void) { sink = 2; }\n"
                       "void dead_twin_too(void) { sink = 4; }\n"
                       "void next(void) { sink = 5; }\n");
    command_do("arm-none-eabi-gcc -mcpu=cortex-m3 -O2 -g -nostdlib -ffunction-sections a.c "
               "-Wl,--gc-sections,-Ttext=0,-e,live,-u,next -o app.elf");
    assert_int_equal(rig_symbol("app.elf", "live"), 0);
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, 2, 10);
    reports_add_samples(profile, rig_symbol("app.elf", "next") + 2, 20);
    reports_save("app.elf", profile, "profile.fwprof");
    g_autoptr(json_t) report = reports_json("flat --by line --inlines");
    assert_near(reports_number(reports_row(report, "live"), "line"), 5, 0);
    assert_near(reports_number(reports_row(report, "next"), "line"), 7, 0);
}

static void files_of_one_name_show_their_paths(void **state)
{
    (void)state;
    command_enter_scratch("lines");
    reports_write_file("a/util.c", "int first(void) { return 1; }\n");
    reports_write_file("b/util.c", "int second(void) { return 2; }\n");
    reports_write_file("main.c", "int main(void) { return 0; }\n");
    rig_build(.board = "mps2-an385", .sources = "main.c a/util.c b/util.c");
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, rig_symbol("app.elf", "first"), 3);
    reports_add_samples(profile, rig_symbol("app.elf", "second"), 2);
    reports_add_samples(profile, rig_symbol("app.elf", "main"), 1);
    reports_save("app.elf", profile, "profile.fwprof");
    g_autofree char *text = command_output("fwprof flat --by file");
    assert_true(
        g_regex_match_simple(" 3  /.*/a/util.c\n.* 2  /.*/b/util.c\n.* 1  main.c\n$", text, 0, 0));
}

static void annotate_shares_out_the_whole_function(void **state)
{
    (void)state;
    profile_free(run_checksum("", false));
    g_autoptr(RigCounts) counts = rig_counts_read("app.elf");
    g_autoptr(json_t) report = reports_json("annotate checksum");
    const json_t *function = reports_row(report, "checksum");
    g_autoptr(GString) ours = g_string_new(NULL);
    size_t index;
    json_t *item;
    json_array_foreach(json_object_get(function, "instructions"), index, item)
    {
        uint32_t address = (uint32_t)reports_number(item, "address");
        assert_near(reports_number(item, "self"), rig_counts_at(counts, address), 0);
        g_string_append_printf(ours, "%x:\n", address);
    }
    g_autofree char *theirs =
        command_output("arm-none-eabi-objdump --disassemble=checksum --no-show-raw-insn app.elf | "
                       "awk '/^ +[0-9a-f]+:/ { print $1 }'");
    assert_string_equal(ours->str, theirs);
    double in_lines = 0;
    json_array_foreach(json_object_get(function, "lines"), index, item)
    {
        in_lines += reports_number(item, "self");
    }
    assert_near(in_lines, rig_counts_in(counts, "checksum"), 0);

    g_autofree char *text = command_output("fwprof annotate checksum profile.fwprof");
    assert_contains(text, "  6      /* every byte counts */\n");
    assert_contains(text, "%      8      sum = mix(sum, data[i] + i);\n");
    assert_contains(text, "%      3      return (x << 5 | x >> 27) * 33;\n");
    assert_contains(text, "addne   r");
    assert_contains(text, ".word   0x12345678");
    g_autofree char *hottest = command_output("fwprof annotate profile.fwprof");
    assert_contains(hottest, "bl      checksum");
    command_assert_refused("fwprof annotate rotate", "--inlines");
}

static void check_source_shown(const char *arguments, const char *refusal)
{
    g_autofree char *text = command_output("fwprof annotate checksum %s", arguments);
    assert_contains(text, refusal != NULL ? refusal : "every byte counts");
    assert_true(refusal == NULL || strstr(text, "every byte") == NULL);
    assert_contains(text, "ldrb");
}

static void changed_source_is_never_shown(void **state)
{
    (void)state;
    profile_free(run_checksum("", false));
    command_do("cp -r src 'old copy' && touch src/sum.c");
    check_source_shown("", NULL);
    command_do("sed -i '1i // a new first line' src/sum.c && touch -d 2001-01-01 src/sum.c");
    check_source_shown("", "has changed since the build");
    check_source_shown("--trust-source --elf app.elf", "has changed since the build");
    command_do("rm -r src");
    check_source_shown("", "--source-map");
    check_source_shown("--source-map \"$PWD/sr=old copy\"", "cannot be read");
    check_source_shown("--source-map /elsewhere=x --source-map \"$PWD/src=old copy\"", NULL);
}

static void source_edited_before_the_capture_is_not_shown(void **state)
{
    (void)state;
    g_autoptr(Profile) profile = run_checksum("", false);
    command_do("touch src/sum.c");
    reports_save("app.elf", profile, "profile.fwprof");
    check_source_shown("", "newer than the build");
    check_source_shown("--trust-source", NULL);

    /* clang records the digest itself. */
    g_autoptr(Profile) by_clang = run_checksum("-gdwarf-5", true);
    command_do("touch src/sum.c");
    reports_save("app.elf", by_clang, "profile.fwprof");
    check_source_shown("", NULL);
}

static void without_debug_information(void **state)
{
    (void)state;
    g_autoptr(Profile) profile = run_checksum("", false);
    command_do("arm-none-eabi-strip -g app.elf");
    reports_save("app.elf", profile, "profile.fwprof");
    command_assert_refused("fwprof flat --by line", "-g");
    check_source_shown("", "compile it with -g");
    g_autoptr(json_t) report = reports_json("flat --by address");
    assert_true(reports_self(report, "checksum") > 0);
}

/* A DWARF 5 table starts in file 1, here the header, without naming it. */
static void a_table_may_start_in_a_header(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("lines");
    reports_write_file("mix.h", MIX_H);
    reports_write_file("first.c", "#include \"mix.h\"\nunsigned first(void) { return rotate(1); }\n"
                                  "int main(void) { return first() == 0; }\n");
    static const char *const COMPILERS[] = {"gcc", "gcc -gz", "clang -ffunction-sections",
                                            "clang -ffunction-sections -gdwarf64"};
    for (size_t i = 0; i < G_N_ELEMENTS(COMPILERS); i++) {
        command_do("%s -gdwarf-5 -pg first.c && ./a.out", COMPILERS[i]);
        g_autofree char *counts = command_output("fwprof gprof -C");
        assert_contains(counts, "mix.h:2: (rotate");
        assert_contains(counts, "first.c:2: (first");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_match_addr2line),
        cmocka_unit_test(a_table_may_start_in_a_header),
        cmocka_unit_test(discarded_code_never_runs),
        cmocka_unit_test(files_of_one_name_show_their_paths),
        cmocka_unit_test(changed_source_is_never_shown),
        cmocka_unit_test(source_edited_before_the_capture_is_not_shown),
        cmocka_unit_test(without_debug_information),
        cmocka_unit_test(annotate_shares_out_the_whole_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
