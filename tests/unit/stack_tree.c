/* The target's tree of stacks, run on the host for more samples and seeds than an emulator could
 * give, and read as `pull` reads it. */
#include "analysis/flat.h"
#include "capture/stack_counts.h"
#include "cli/report.h"
#include "support/check.h"
#include "support/reports.h"

#include "../../target/src/tree.c" /* NOLINT(bugprone-suspicious-include): it is in no host library */

#include <math.h>
#include <string.h>

enum {
    SIZE = 4096,
    LAYERS = 7,
    WIDTH = 16,
    FUNCTIONS = LAYERS * WIDTH,
    FUNCTION_SIZE = 16,
};

/* The truth beside the tree. */
typedef struct {
    union {
        struct fwprof_tree tree;
        uint32_t words[SIZE / 4];
    };
    GRand *random;
    uint64_t samples;
    uint64_t own[FUNCTIONS];
    uint64_t totals[FUNCTIONS];
} Trial;

static Program *program;

static int make_program(G_GNUC_UNUSED void **state)
{
    program = program_new(NULL);
    for (uint32_t id = 0; id < FUNCTIONS; id++) {
        uint64_t start = (uint64_t)id * FUNCTION_SIZE;
        ProgramFunction function = {start, start + FUNCTION_SIZE, .symbol = "f", .name = "f"};
        ProgramCall call = {start, PROGRAM_NONE, 2, false};
        g_array_append_val(program->functions, function);
        g_array_append_vals(program->calls, &call, id < FUNCTIONS - WIDTH);
        g_array_append_val(program->walked, id);
    }
    program_index(program);
    return 0;
}

static int free_program(G_GNUC_UNUSED void **state)
{
    program_free(program);
    return 0;
}

static Trial *trial_new(uint32_t seed)
{
    Trial *trial = g_new0(Trial, 1);
    trial->random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < G_N_ELEMENTS(trial->words); i++) {
        trial->words[i] = g_rand_int(trial->random);
    }
    trial->tree.status = FWPROF_UNWIND_GOOD;
    fwprof_tree_clear(&trial->tree, SIZE, g_rand_int(trial->random));
    return trial;
}

static void trial_free(Trial *trial)
{
    g_rand_free(trial->random);
    g_free(trial);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Each function calls `fan` of the next layer's, the first of them most often. */
static void sample(Trial *trial, uint32_t root, int fan)
{
    uint16_t ids[LAYERS + 1] = {0};
    uint16_t *innermost = &ids[LAYERS];
    uint32_t column = root;
    do {
        innermost--;
        *innermost = (uint16_t)((uint32_t)(&ids[LAYERS - 1] - innermost) * WIDTH + column);
        trial->totals[*innermost]++;
        int choice =
            g_rand_int_range(trial->random, 0, g_rand_int_range(trial->random, 0, fan) + 1);
        column = (column * 3 + (uint32_t)choice * 5) % WIDTH;
    } while (innermost != ids && g_rand_int_range(trial->random, 0, 8) != 0);
    trial->own[*innermost]++;
    if (fwprof_tree_admits(&trial->tree, (uint32_t)trial->samples++)) {
        fwprof_tree_add(&trial->tree, innermost, &ids[LAYERS]);
    }
}

static void run(Trial *trial, uint32_t root, int fan, unsigned samples)
{
    for (unsigned i = 0; i < samples; i++) {
        sample(trial, root, fan);
    }
}

static Profile *read_words(const Trial *trial, const uint32_t *words)
{
    Profile *profile = profile_new();
    for (uint32_t id = 0; id < FUNCTIONS; id++) {
        reports_add_samples(profile, (uint64_t)id * FUNCTION_SIZE, trial->own[id]);
    }
    stack_counts_add(profile, program, words, SIZE, 1);
    return profile;
}

typedef struct {
    double points[FUNCTIONS]; /* each total, less the truth */
    double worst;
    double cut;
    unsigned outside_bar;
} Errors;

static Errors errors_of(const Trial *trial, const uint32_t *words)
{
    g_autoptr(Profile) profile = read_words(trial, words);
    assert_true(profile_has_stacks(profile));
    g_autoptr(Flat) flat = flat_by_function(program, profile);
    g_autoptr(Graph) graph = report_graph(flat, false);
    Errors errors = {.cut = 100 * graph_total(graph, flat->cut) / (double)trial->samples};
    for (uint32_t id = 0; id < FUNCTIONS; id++) {
        double error = graph_total(graph, id) - (double)trial->totals[id];
        errors.points[id] = 100 * error / (double)trial->samples;
        errors.worst = MAX(errors.worst, fabs(errors.points[id]));
        errors.outside_bar += fabs(error) > graph_error(graph, id);
    }
    return errors;
}

static void counts_exactly_while_there_is_room(G_GNUC_UNUSED void **state)
{
    g_autoptr(Trial) trial = trial_new(1);
    run(trial, 0, 2, 20000);
    assert_int_equal(trial->tree.weight, 1);
    assert_near(errors_of(trial, trial->words).worst, 0, 1e-9);
}

/* The phases have stacks of their own, so a tree that favoured early or late ones would show it. */
static void stays_unbiased_when_full(G_GNUC_UNUSED void **state)
{
    const unsigned seeds = 200;
    double mean[FUNCTIONS] = {0};
    unsigned outside_bar = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        g_autoptr(Trial) trial = trial_new(seed);
        for (uint32_t phase = 0; phase < 3; phase++) {
            run(trial, phase, 5, 4000);
        }
        assert_true(trial->tree.weight > 10);
        Errors errors = errors_of(trial, trial->words);
        assert_near(errors.cut, 0, 0.5);
        outside_bar += errors.outside_bar;
        for (uint32_t id = 0; id < FUNCTIONS; id++) {
            mean[id] += errors.points[id] / seeds;
        }
    }
    for (uint32_t id = 0; id < FUNCTIONS; id++) {
        assert_near(mean[id], 0, 0.35);
    }
    assert_true(outside_bar < seeds * FUNCTIONS / 20);
}

/* Whatever the moment, so also in the middle of thinning and of halving. */
static void halves_counts_that_would_wrap(G_GNUC_UNUSED void **state)
{
    g_autoptr(Trial) trial = trial_new(2);
    run(trial, 1, 5, 3000);
    unsigned read_while_halving = 0;
    while (trial->samples < 20000000) {
        sample(trial, 0, g_rand_int(trial->random) % 4 == 0 ? 5 : 1);
        if (trial->tree.unhalved > FIRST_NODE) {
            read_while_halving++;
            assert_near(errors_of(trial, trial->words).worst, 0, 2);
        }
    }
    assert_true(trial->tree.skipped >= 127);
    assert_true(read_while_halving > 100);
    Errors errors = errors_of(trial, trial->words);
    assert_near(errors.worst, 0, 2);
    assert_near(errors.points[1], 0, 0.1);
}

static void can_be_read_while_it_grows(G_GNUC_UNUSED void **state)
{
    g_autoptr(Trial) trial = trial_new(3);
    unsigned accepted = 0;
    unsigned rejected = 0;
    unsigned rejected_in_a_row = 0;
    while (trial->samples < 100000) {
        uint32_t words[SIZE / 4];
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            words[i] = trial->words[i];
            run(trial, 0, 5, i % 2);
        }
        if (words[offsetof(struct fwprof_tree, generation) / 4] != trial->tree.generation) {
            rejected++;
            assert_true(++rejected_in_a_row <= 24); /* `pull` tries 32 times */
            continue;
        }
        accepted++;
        rejected_in_a_row = 0;
        Errors rolling = errors_of(trial, words);
        Errors still = errors_of(trial, trial->words);
        for (uint32_t id = 0; id < FUNCTIONS; id++) {
            assert_near(rolling.points[id], still.points[id],
                        150.0 * SIZE / 8 / (double)trial->samples);
        }
    }
    assert_true(rejected > 5 && accepted > 2 * rejected);
}

/* No link, however wrong, leads the host outside the tree or round in a circle. */
static void survives_a_damaged_tree(G_GNUC_UNUSED void **state)
{
    g_autoptr(Trial) trial = trial_new(4);
    run(trial, 0, 5, 3000);
    unsigned refused = 0;
    for (unsigned round = 0; round < 1000; round++) {
        uint32_t words[SIZE / 4];
        memcpy(words, trial->words, SIZE);
        words[g_rand_int_range(trial->random, 0, SIZE / 4)] =
            g_rand_int(trial->random) & 0x0FFE0FFE;
        g_autoptr(Profile) profile = read_words(trial, words);
        refused += profile->stacks.state == STACKS_DAMAGED;
        assert_true(stacks_are_valid(&profile->stacks));
    }
    assert_true(refused > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_exactly_while_there_is_room),
        cmocka_unit_test(stays_unbiased_when_full),
        cmocka_unit_test(halves_counts_that_would_wrap),
        cmocka_unit_test(can_be_read_while_it_grows),
        cmocka_unit_test(survives_a_damaged_tree),
    };
    return cmocka_run_group_tests(tests, make_program, free_program);
}
