/* The analysis on made-up programs, against slow and plain ways to the same answers. */
#include "analysis/calls.h"
#include "analysis/flat.h"
#include "analysis/graph.h"
#include "model/sort.h"
#include "model/sum.h"
#include "support/check.h"
#include "support/reports.h"

#include <math.h>

#define FUNCTION_SIZE 32
#define SMALL 24

static uint64_t address_of(guint function)
{
    return 0x1000 + (uint64_t)function * FUNCTION_SIZE;
}

static Program *program_of(guint count)
{
    Program *program = program_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("f%u", i);
        ProgramFunction function = {.start = address_of(i), .end = address_of(i + 1)};
        function.name = function.symbol = g_string_chunk_insert(program->strings, name);
        g_array_append_val(program->functions, function);
    }
    program_index(program);
    return program;
}

static void add_calls(Profile *profile, guint caller, guint callee, uint64_t count)
{
    ProfileArc arc = {address_of(caller) + 8, address_of(callee), count, true};
    g_array_append_val(profile->arcs, arc);
}

static Graph *graph_of(const Flat *flat)
{
    g_autoptr(GArray) arcs = calls_resolve(flat);
    return graph_new(flat, arcs);
}

typedef struct {
    double self[SMALL];
    double calls[SMALL][SMALL];
    bool reaches[SMALL][SMALL];
    double total[SMALL];
} Small;

static bool together(const Small *small, guint a, guint b)
{
    return a == b || (small->reaches[a][b] && small->reaches[b][a]);
}

static double time_a_call(const Small *small, guint callee)
{
    double time = 0;
    double calls = 0;
    for (guint member = 0; member < SMALL; member++) {
        time += together(small, member, callee) ? small->total[member] : 0;
        for (guint caller = 0; together(small, member, callee) && caller < SMALL; caller++) {
            calls += together(small, caller, callee) ? 0 : small->calls[caller][member];
        }
    }
    return time / calls;
}

/* Warshall's closure, then the definition of a total, applied until it has settled. */
static void solve(Small *small)
{
    for (guint i = 0; i < SMALL * SMALL * SMALL; i++) {
        guint via = i / SMALL / SMALL;
        guint from = i / SMALL % SMALL;
        small->reaches[from][i % SMALL] |=
            small->reaches[from][via] && small->reaches[via][i % SMALL];
    }
    for (guint i = 0; i < SMALL * SMALL; i++) {
        guint caller = i % SMALL;
        double total = small->self[caller];
        for (guint callee = 0; callee < SMALL; callee++) {
            if (small->calls[caller][callee] > 0 && !together(small, caller, callee)) {
                total += small->calls[caller][callee] * time_a_call(small, callee);
            }
        }
        small->total[caller] = total;
    }
}

static void random_graphs_match_the_definition(void **state)
{
    (void)state;
    g_autoptr(Program) program = program_of(SMALL);
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Profile) profile = profile_new();
        Small small = {0};
        for (guint i = 0; i < SMALL; i++) {
            small.self[i] = g_rand_int(random) % 1000;
            reports_add_samples(profile, address_of(i), (uint64_t)small.self[i]);
        }
        for (guint i = 0; i < 10 + seed % 50; i++) {
            guint caller = g_rand_int(random) % SMALL;
            guint callee = g_rand_int(random) % SMALL;
            guint count = 1 + g_rand_int(random) % 100;
            add_calls(profile, caller, callee, count);
            small.calls[caller][callee] += count;
            small.reaches[caller][callee] = true;
        }
        solve(&small);
        g_autoptr(Flat) flat = flat_by_function(program, profile);
        g_autoptr(Graph) graph = graph_of(flat);
        for (guint a = 0; a < SMALL; a++) {
            assert_near(graph_total(graph, a), small.total[a], 1e-6);
            for (guint b = 0; b < SMALL; b++) {
                GraphArc arc = {.caller = a, .callee = b};
                assert_int_equal(graph_is_recursive(graph, &arc), together(&small, a, b));
            }
        }
    }
}

static void depth_needs_no_stack(void **state)
{
    (void)state;
    const guint depth = 500000;
    g_autoptr(Program) program = program_of(depth);
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, address_of(depth - 1), 7);
    for (guint i = 1; i < depth; i++) {
        add_calls(profile, i - 1, i, 1);
    }
    g_autoptr(Flat) flat = flat_by_function(program, profile);
    g_autoptr(Graph) chain = graph_of(flat);
    assert_near(graph_total(chain, 0), 7, 0);

    add_calls(profile, depth - 1, 1, 1);
    g_autoptr(Graph) ring = graph_of(flat);
    assert_int_equal(graph_cycle(ring, 0)->member_count, depth - 1);
    assert_near(graph_total(ring, 0), 7, 0);
}

static Profile *draw(GRand *random, guint samples, double share, double rate)
{
    guint hits = 0;
    for (guint i = 0; i < samples; i++) {
        hits += g_rand_double(random) < share;
    }
    Profile *profile = profile_new();
    reports_add_samples(profile, address_of(0), hits);
    reports_add_samples(profile, address_of(1), samples - hits);
    profile->seconds = samples / rate;
    return profile;
}

/* With a second rate, the same share is also measured at that one, and the runs summed. */
static guint count_covered(double second_rate)
{
    g_autoptr(Program) program = program_of(2);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint covered = 0;
    for (guint trial = 0; trial < 1000; trial++) {
        g_autoptr(Sum) sum = sum_new();
        assert_true(sum_add(sum, draw(random, 2000, 0.3, 1000), NULL));
        assert_true(second_rate == 0 || sum_add(sum, draw(random, 300, 0.3, second_rate), NULL));
        g_autoptr(Profile) profile = sum_finish(sum);
        g_autoptr(Flat) flat = flat_by_function(program, profile);
        const FlatRow *row = flat_row(flat, 0);
        covered += fabs(row->self - 0.3 * (double)flat->samples) <= flat_error(flat, row);
    }
    return covered;
}

static void error_bars_hold_95_times_in_100(void **state)
{
    (void)state;
    assert_in_range(count_covered(0), 930, 970);
    assert_in_range(count_covered(50), 930, 970);
}

static void table_noise_counts_only_from_outside_the_row(void **state)
{
    (void)state;
    static const struct {
        uint32_t block;
        double outside;
    } CASES[] = {{0, 0}, {8, 0}, {FUNCTION_SIZE, 0}, {4 * FUNCTION_SIZE, 0.75}};
    g_autoptr(Program) program = program_of(4);
    g_autoptr(Profile) profile = profile_new();
    reports_add_samples(profile, address_of(1) + 2, 100);
    ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, 0);
    sample->variance = 30;
    sample->block_variance = 400;
    profile->least_variance = 5;
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        sample->block = CASES[i].block;
        g_autoptr(Flat) flat = flat_by_function(program, profile);
        double variance = pow(flat_error(flat, flat_row(flat, 1)) / 1.96, 2);
        assert_near(variance, 5 + 30 + 400 * CASES[i].outside, 1e-6);
    }
}

static gint compare_entries(gconstpointer left, gconstpointer right)
{
    uint64_t a = ((const SortEntry *)left)->key;
    uint64_t b = ((const SortEntry *)right)->key;
    return (a > b) - (a < b);
}

static void sorting_matches_glibs_stable_sort(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (guint round = 0; round < 200; round++) {
        uint64_t mask = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        mask = mask >> round % 64 << round % 7;
        g_autoptr(GArray) ours = g_array_new(FALSE, FALSE, sizeof(SortEntry));
        for (guint i = 0; i < round * 5; i++) {
            SortEntry entry = {((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) & mask, i};
            g_array_append_val(ours, entry);
        }
        g_autoptr(GArray) theirs = g_array_copy(ours);
        sort_by_key(ours);
        g_array_sort(theirs, compare_entries);
        for (guint i = 0; i < ours->len; i++) {
            SortEntry entry = g_array_index(theirs, SortEntry, i);
            assert_int_equal(g_array_index(ours, SortEntry, i).index, entry.index);
            guint up_to = sort_count_up_to(ours, entry.key);
            assert_true(up_to > i && g_array_index(ours, SortEntry, up_to - 1).key == entry.key);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_match_the_definition),
        cmocka_unit_test(depth_needs_no_stack),
        cmocka_unit_test(error_bars_hold_95_times_in_100),
        cmocka_unit_test(table_noise_counts_only_from_outside_the_row),
        cmocka_unit_test(sorting_matches_glibs_stable_sort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
