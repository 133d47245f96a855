/* `fwprof gprof` against GNU gprof, on seeded programs and call graphs. */
#include "support/check.h"
#include "support/command.h"
#include "support/figures.h"
#include "support/generate.h"

#include <math.h>

#define GNU "arm-none-eabi-gprof"
#define SEEDS 16
/* One sample a second, so that the two decimals that both print are a hundredth of a sample. */
#define RATE 1
#define LAST_DIGIT 0.0101

/* GNU gprof has no entry for a cycle that nothing calls, nor for a function that nothing calls
 * and that took no time, though its callees refer to it. */
static bool gnu_leaves_out(const char *key, Figure figure)
{
    bool timeless = figure.self + figure.children == 0;
    return g_str_has_prefix(key, "member ") || (g_str_has_prefix(key, "callee ") && timeless) ||
           (g_str_has_prefix(key, "cycle ") && figure.calls == 0) ||
           (g_str_has_prefix(key, "entry ") && figure.calls == 0 && timeless);
}

static void check_same(const Generated *program, const char *options, const char *files)
{
    g_autoptr(GHashTable) theirs = figures_read(GNU " -b %s '%s' %s", options, program->elf, files);
    g_autoptr(GHashTable) ours =
        figures_read("fwprof gprof -b %s '%s' %s", options, program->elf, files);
    g_autoptr(GList) keys = g_hash_table_get_keys(theirs);
    assert_non_null(keys);
    for (const GList *key = keys; key != NULL; key = key->next) {
        Figure a = figures_get(theirs, key->data);
        Figure b = figures_get(ours, key->data);
        if (a.calls != b.calls || a.other_calls != b.other_calls ||
            fabs(a.self - b.self) > LAST_DIGIT || fabs(a.children - b.children) > LAST_DIGIT ||
            fabs(a.percent - b.percent) > 10 * LAST_DIGIT) {
            fail_msg("%s differs for %s %s %s", (const char *)key->data, options, program->elf,
                     files);
        }
    }
    g_autoptr(GList) our_keys = g_hash_table_get_keys(ours);
    for (const GList *key = our_keys; key != NULL; key = key->next) {
        assert_true(g_hash_table_contains(theirs, key->data) ||
                    gnu_leaves_out(key->data, figures_get(ours, key->data)));
    }
}

static int enter(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("gprof_differential");
    return 0;
}

static void random_graphs_agree(void **state G_GNUC_UNUSED)
{
    guint with_cycles = 0;
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Generated) program =
            generate_program((GenerateSpec){GENERATE_RANDOM, 3 + seed * seed, seed, true});
        generate_gmon(program, (GenerateRun){seed, 500 * seed, 2U << seed % 4, RATE}, "a", NULL);
        check_same(program, "", "a");
        g_autoptr(Command) cycles = command_run(GNU " -b '%s' a | grep whole", program->elf);
        with_cycles += cycles->status == 0;
    }
    assert_true(with_cycles >= SEEDS / 2);
}

static void compiled_programs_agree_with_gnu_and_the_truth(void **state G_GNUC_UNUSED)
{
    enum {
        FUNCTIONS = 200
    };
    g_autoptr(Generated) program =
        generate_program((GenerateSpec){GENERATE_RANDOM, FUNCTIONS, 1, false});
    guint samples[FUNCTIONS] = {0};
    generate_gmon(program, (GenerateRun){1, 9000, 2, RATE}, "a", samples);
    generate_gmon(program, (GenerateRun){2, 7000, 2, RATE}, "b", samples);
    check_same(program, "", "a b");
    check_same(program, "-T", "a b");
    check_same(program, "--inline-file-names", "a");
    g_autoptr(GHashTable) ours = figures_read("fwprof gprof -bzp '%s' a b", program->elf);
    for (guint i = 0; i < FUNCTIONS; i++) {
        g_autofree char *key = g_strdup_printf("flat step_%u", i);
        assert_near(figures_get(ours, key).self, samples[i], 0);
    }
}

static void awkward_shapes_agree(void **state G_GNUC_UNUSED)
{
    for (GenerateShape shape = GENERATE_FAN_IN; shape <= GENERATE_DENSE; shape++) {
        g_autoptr(Generated) program = generate_program((GenerateSpec){shape, 40, 1, true});
        generate_gmon(program, (GenerateRun){shape, 4000, 2, RATE}, "a", NULL);
        check_same(program, "", "a");
    }
}

static void deleting_arcs_and_choosing_a_subtree_agree(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = generate_program((GenerateSpec){GENERATE_RANDOM, 103, 10, true});
    generate_gmon(program, (GenerateRun){1, 9000, 2, RATE}, "a", NULL);
    g_autoptr(GHashTable) whole = figures_read(GNU " -b '%s' a", program->elf);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint tried = 0; tried < 6;) {
        gint32 index = g_rand_int_range(random, 0, (gint32)program->calls->len);
        const GeneratedCall *call = &g_array_index(program->calls, GeneratedCall, index);
        g_autofree char *cut = g_strdup_printf("-k step_%u/step_%u", call->caller, call->callee);
        check_same(program, cut, "a");
        /* GNU gprof shows only part of a cycle when it is asked for one member. */
        g_autofree char *member = g_strdup_printf("member step_%u", call->caller);
        if (!g_hash_table_contains(whole, member)) {
            g_autofree char *shown = g_strdup_printf("-qstep_%u", call->caller);
            g_autofree char *timed = g_strdup_printf("-q -F step_%u", call->caller);
            check_same(program, shown, "a");
            check_same(program, timed, "a");
            tried++;
        }
    }
}

static void gnu_reads_our_sum_and_we_read_its(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = generate_program((GenerateSpec){GENERATE_RANDOM, 103, 10, true});
    generate_gmon(program, (GenerateRun){1, 9000, 4, RATE}, "a", NULL);
    generate_gmon(program, (GenerateRun){2, 9000, 4, RATE}, "b", NULL);
    command_do("cp '%s' a.out && " GNU " -b a.out a b >expected", program->elf);
    command_do("fwprof gprof -s a.out a b && " GNU " -b a.out gmon.sum | cmp expected");
    command_do(GNU " -s a.out a b");
    check_same(program, "", "gmon.sum");
}

static void hot_buckets_carry_past_16_bits(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = generate_program((GenerateSpec){GENERATE_RANDOM, 103, 10, true});
    generate_gmon(program, (GenerateRun){1, 1000000, 2, RATE}, "a", NULL);
    check_same(program, "", "a a a a a a a a");
    command_do("fwprof gprof -s '%s' a a a a a a a a", program->elf);
    g_autofree char *records = command_output(GNU " -i '%s' gmon.sum", program->elf);
    assert_contains(records, "histogram records");
    check_same(program, "", "gmon.sum a");
}

static void a_graph_100000_deep_needs_no_stack(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) ring = generate_program((GenerateSpec){GENERATE_RING, 100000, 1, true});
    generate_gmon(ring, (GenerateRun){1, 50000, 2, RATE}, "a", NULL);
    static const char *const OPTIONS[] = {"-k step_99999/step_1", "--bsd -C 2", "-F step_0"};
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        g_autofree char *top = command_output(
            "ulimit -s 256 && fwprof gprof -b %s '%s' a >report && grep '^\\[.* step_0 ' report",
            OPTIONS[i], ring->elf);
        assert_contains(top, " 100.0 ");
    }
}

static void cycle_breaking_ends_promptly_on_a_dense_cycle(void **state G_GNUC_UNUSED)
{
    g_autoptr(Generated) program = generate_program((GenerateSpec){GENERATE_DENSE, 300, 1, true});
    generate_gmon(program, (GenerateRun){1, 50000, 2, RATE}, "a", NULL);
    static const guint LIMITS[] = {2, 10, 150};
    for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++) {
        /* The longest run of member lines under the heading of a cycle. */
        g_autofree char *members = command_output(
            "ulimit -t 3 && fwprof gprof --bsd -b -C %u '%s' a >report && "
            "grep -q '^.step_.* to step_' report && awk '/^$/ {n = 0} n && n++ > most {most++} "
            "/as a whole/ {n = 1} END {print most + 0}' report",
            LIMITS[i], program->elf);
        assert_in_range(g_ascii_strtoull(members, NULL, 10), LIMITS[i] > 2 ? 2 : 0, LIMITS[i] - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree),
        cmocka_unit_test(compiled_programs_agree_with_gnu_and_the_truth),
        cmocka_unit_test(awkward_shapes_agree),
        cmocka_unit_test(deleting_arcs_and_choosing_a_subtree_agree),
        cmocka_unit_test(gnu_reads_our_sum_and_we_read_its),
        cmocka_unit_test(hot_buckets_carry_past_16_bits),
        cmocka_unit_test(a_graph_100000_deep_needs_no_stack),
        cmocka_unit_test(cycle_breaking_ends_promptly_on_a_dense_cycle),
    };
    return cmocka_run_group_tests(tests, enter, NULL);
}
