/* The accuracy and cost of call stacks, from the emulator's instruction counts. See docs/stacks.md.
 */
#include "support/bench.h"
#include "support/footprint.h"
#include "support/truth.h"

#include <math.h>
#include <stdio.h>

#define SEEDS 10
#define M3 "mps2-an385"
#define M0 "microbit"
#define SAMPLER "SysTick_Handler"
#define GRAPH "graph --elf app.elf profile.fwdump"
#define LAYERS 8
#define WIDTH 8
#define ROOMS (LAYERS * WIDTH)

static void build(const char *board, const char *source, const char *flags)
{
    rig_build(.board = board, .sources = source, .flags = flags, .fwprof = true);
    command_do("fwprof patch app.elf");
}

static json_t *run_graph(const char *board, uint32_t seed)
{
    command_free(rig_run(.board = board, .seed = seed));
    return reports_json(GRAPH);
}

static char *room_name(unsigned room)
{
    return g_strdup_printf("room_1%u%u", room / WIDTH + 1, room % WIDTH);
}

/* A room's total is its episodes: from its entry until the core is neither in it nor in a deeper
 * layer. Without the profiler, nothing interrupts them. */
static void find_true_totals(const char *flags, double points[ROOMS])
{
    g_autoptr(GString) episodes = g_string_new(NULL);
    for (unsigned room = 0; room < ROOMS; room++) {
        g_autofree char *name = room_name(room);
        g_string_append_printf(episodes, "%s%s", room > 0 ? " " : "", name);
        for (unsigned layer = room / WIDTH + 1; layer < LAYERS; layer++) {
            g_string_append_printf(episodes, ":room_1%u?", layer + 1);
        }
    }
    g_autofree char *plain = g_strconcat(flags, " -DFWPROF_DISABLE", NULL);
    rig_build(.board = M3, .sources = "stack_maze.c", .flags = plain);
    command_free(rig_run(.board = M3, .count = true, .episodes = episodes->str));
    g_autoptr(RigCounts) counts = rig_counts_read(RIG_DEFAULT_ELF);
    for (unsigned room = 0; room < ROOMS; room++) {
        g_autofree char *name = room_name(room);
        RigEpisodes visits =
            rig_counts_in(counts, name) > 0 ? rig_counts_episodes(counts, name) : (RigEpisodes){0};
        points[room] = 100 * (double)visits.count * visits.mean / (double)counts->total;
    }
}

static TruthErrors compare_totals(const json_t *report, const double truth[ROOMS])
{
    TruthErrors errors = {0};
    double point = reports_number(report, "samples") / 100;
    for (unsigned room = 0; room < ROOMS; room++) {
        g_autofree char *name = room_name(room);
        json_t *row = reports_row(report, name);
        double error = fabs((row != NULL ? reports_number(row, "total") / point : 0) - truth[room]);
        errors.worst = MAX(errors.worst, error);
        errors.rows += truth[room] >= 0.5;
        errors.covered += truth[room] >= 0.5 && row != NULL &&
                          error <= reports_number(row, "total_error") / point;
    }
    return errors;
}

/* The nodes that the samples make in a tree that has room for them all. */
static size_t count_nodes(const char *flags)
{
    g_autofree char *roomy = g_strconcat(flags, " -DTREE_RAM=65536", NULL);
    build(M3, "stack_maze.c", roomy);
    command_free(rig_run(.board = M3));
    g_autoptr(json_t) report = reports_json("tree --elf app.elf profile.fwdump");
    return json_array_size(json_object_get(report, "tree"));
}

static void measure_totals(const char *name, const char *flags)
{
    double truth[ROOMS];
    find_true_totals(flags, truth);
    printf("%-28s %8zu ", name, count_nodes(flags));
    build(M3, "stack_maze.c", flags);
    double worst[SEEDS];
    TruthErrors sum = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(json_t) report = run_graph(M3, seed + 1);
        TruthErrors errors = compare_totals(report, truth);
        worst[seed] = errors.worst;
        sum.rows += errors.rows;
        sum.covered += errors.covered;
    }
    bench_show(bench_sort_for_median(worst, SEEDS), 2, 2.5);
    bench_show(worst[SEEDS - 1], 2, 2.5);
    bench_show(100.0 * (sum.rows - sum.covered) / sum.rows, 1, 10);
    printf("\n");
}

static double rare_caller_error(const char *board)
{
    build(board, "stack_shapes.c", "-DROUNDS=300");
    double worst = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(json_t) report = run_graph(board, seed);
        double share = reports_number(reports_arc(report, "rarely", "work"), "samples") /
                       reports_number(reports_row(report, "work"), "total");
        worst = MAX(worst, fabs(100 * share - 90));
    }
    return worst;
}

static RigEpisodes sample_cost(const char *board, const char *source, const char *flags)
{
    rig_build(.board = board, .sources = source, .flags = flags, .fwprof = true);
    command_free(command_run("fwprof patch app.elf"));
    g_autoptr(Truth) truth = truth_measure(.board = board, .episodes = SAMPLER ":fwprof_*");
    return rig_counts_episodes(truth->counts, SAMPLER);
}

typedef struct {
    double frame;
    double sample; /* besides its frames, and what it costs without stacks */
    RigEpisodes deepest;
    RigEpisodes thinning;
} Costs;

static Costs measure_costs(const char *board)
{
    const double shallow_frames = 4 + 3; /* with main() and the start-up code */
    Costs costs = {.deepest = sample_cost(board, "stack_depth.c", "-DDEPTH=61"),
                   .thinning = sample_cost(board, "stack_maze.c", "")};
    double shallow = sample_cost(board, "stack_depth.c", "-DDEPTH=4").mean;
    costs.frame = (costs.deepest.mean - shallow) / (64 - shallow_frames);
    costs.sample = shallow - shallow_frames * costs.frame -
                   sample_cost(board, "stack_depth.c", "-DNO_STACKS").mean;
    return costs;
}

/* Without the table, whose size the firmware chooses. */
static double added_flash(const char *board)
{
    const long table = 4096;
    command_do("echo '#include <fwprof.h>\nFWPROF_UNWIND_FLASH(%ld);' >stacks_on.c", table);
    return (double)(footprint_measure(board, "stacks_on.c").flash -
                    footprint_measure(board, "").flash - table);
}

static void show_pair(const char *name, double m3, double m0, int decimals, double m3_target,
                      double m0_target)
{
    printf("%-46s", name);
    bench_show(m3, decimals, m3_target);
    bench_show(m0, decimals, m0_target);
    printf(isfinite(m3_target) ? " %8g / %g\n" : "\n", m3_target, m0_target);
}

int main(void)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    command_enter_scratch("stacks_bench");
    printf("\nTotals with a tree of 4 KiB: M3, %d seeds; ! marks a missed target\n"
           "%-37s  %-19s %s\n%-28s %8s  %8s  %8s  %8s\n%-37s  %8.1f  %8.1f  %8d\n",
           SEEDS, "", "worst error, points", "% outside", "workload", "nodes", "median", "worst",
           "its bar", "target", 2.5, 2.5, 10);
    measure_totals("callees 4 : 2 : 1", "");
    measure_totals("callees equally likely", "-DEVEN");

    printf("\n%-46s %8s  %8s  %13s\n", "", "M3", "M0", "target");
    show_pair("the rare caller's share, worst error in points", rare_caller_error(M3),
              rare_caller_error(M0), 2, 1.5, 1.5);
    Costs m3 = measure_costs(M3);
    Costs m0 = measure_costs(M0);
    show_pair("instructions a frame", m3.frame, m0.frame, 1, 70, 110);
    show_pair("and more for a sample", m3.sample, m0.sample, 0, INFINITY, INFINITY);
    show_pair("a sample of 64 frames, most", (double)m3.deepest.max, (double)m0.deepest.max, 0,
              INFINITY, INFINITY);
    show_pair("a sample with a full tree, mean", m3.thinning.mean, m0.thinning.mean, 0, INFINITY,
              INFINITY);
    show_pair("a sample with a full tree, most", (double)m3.thinning.max, (double)m0.thinning.max,
              0, INFINITY, INFINITY);
    show_pair("added bytes of flash", added_flash(M3), added_flash(M0), 0, 1536, 1536);
    return bench_status();
}
