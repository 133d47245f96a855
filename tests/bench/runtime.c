/* libfwprof's accuracy and cost, from the emulator's instruction counts. See docs/runtime-cost.md.
 */
#include "support/bench.h"
#include "support/footprint.h"
#include "support/truth.h"

#include <stdio.h>

#define SEEDS 20
#define M3 "mps2-an385"
#define M0 "microbit"
#define SAMPLER "SysTick_Handler"
#define HOOK "__gnu_mcount_nc"
#define FAST "-DRATE=20000 "

static void measure_sampling(const char *name, const char *board, const char *source,
                             const char *flags)
{
    rig_build(.board = board, .sources = source, .flags = flags, .libc = RIG_NEWLIB,
              .fwprof = true);
    double worst[SEEDS];
    TruthErrors sum = {0};
    RigEpisodes cost = {0};
    double addresses = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Truth) truth =
            truth_measure(.board = board, .seed = seed + 1, .episodes = SAMPLER ":fwprof_*");
        truth->waiting = g_str_equal(source, "locked.c") ? "wait_for_tick" : NULL;
        TruthErrors errors = truth_errors(truth);
        RigEpisodes episodes = rig_counts_episodes(truth->counts, SAMPLER);
        worst[seed] = errors.worst;
        sum.rows += errors.rows;
        sum.covered += errors.covered;
        cost.mean += episodes.mean / SEEDS;
        cost.max = MAX(cost.max, episodes.max);
        addresses = truth_distinct_addresses(truth);
    }
    bool is_m3 = g_str_equal(board, M3);
    printf("%-24s %s %9.0f", name, is_m3 ? "M3" : "M0", addresses);
    bench_show(bench_sort_for_median(worst, SEEDS), 2, 1);
    bench_show(worst[SEEDS - 1], 2, 2);
    bench_show(100.0 * (sum.rows - sum.covered) / sum.rows, 1, 10);
    bench_show(cost.mean, 1, is_m3 ? 50 : 75);
    bench_show((double)cost.max, 0, 200);
    printf("\n");
}

static void measure_late_samples(const char *board)
{
    rig_build(.board = board, .sources = "blocking.c", .flags = "-DBLOCK_TURNS=4000",
              .fwprof = true);
    g_autoptr(Truth) truth = truth_measure(.board = board, .episodes = SAMPLER ":fwprof_*");
    RigEpisodes cost = rig_counts_episodes(truth->counts, SAMPLER);
    printf("%-24s %s %39s %8.1f ", "half of it masked", g_str_equal(board, M3) ? "M3" : "M0", "",
           cost.mean);
    bench_show((double)cost.max, 0, 200);
    printf("\n");
}

/* The first call of each arc is in the mean too, so it is cut to a tenth. */
static double call_cost(const char *board, const char *flags)
{
    const double push_and_call = 2;
    g_autofree char *all_flags = g_strconcat("-pg -DRATE=5 ", flags, NULL);
    rig_build(.board = board, .sources = "many_arcs.c", .flags = all_flags, .fwprof = true);
    g_autoptr(Truth) truth = truth_measure(.board = board, .episodes = HOOK ":fwprof_*");
    return (double)(long)((rig_counts_episodes(truth->counts, HOOK).mean + push_and_call) * 10) /
           10;
}

static void measure_calls(const char *name, const char *flags, double m3_target, double m0_target)
{
    printf("%-36s", name);
    bench_show(call_cost(M3, flags), 1, m3_target);
    bench_show(call_cost(M0, flags), 1, m0_target);
    printf(" %8.0f / %.0f\n", m3_target, m0_target);
}

static void measure_size(const char *name, const char *flags, long ram_target)
{
    const long flash_target = 1890;
    Footprint size = footprint_measure(M3, flags);
    printf("%-36s", name);
    bench_show((double)size.flash, 0, (double)flash_target);
    bench_show((double)size.ram, 0, (double)ram_target);
    printf(" %8ld / %ld\n", flash_target, ram_target);
}

int main(void)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    command_enter_scratch("runtime_bench");
    printf("\nSampling: 40,000 samples, default RAM, %d seeds; ! marks a missed target\n"
           "%-27s %9s %-19s %-9s %s\n%-27s %9s %8s  %8s  %8s  %8s  %8s\n"
           "%-27s %9s %8d  %8d  %8d  %8s  %8d\n",
           SEEDS, "", "", " worst error, points", " % outside", "instructions a sample", "workload",
           "addresses", "median", "worst", "its bar", "mean", "most", "target", "", 1, 2, 10,
           "50 / 75", 200);
    const char *const boards[] = {M3, M0};
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        measure_sampling("newlib mix", boards[i], "library_mix.c", FAST "-lm");
        measure_sampling("newlib mix, in phases", boards[i], "library_mix.c",
                         FAST "-DBURST=300 -lm");
        measure_sampling("256 straight functions", boards[i], "straight_code.c", FAST);
        measure_sampling("locked to the rate", boards[i], "locked.c", FAST);
        measure_late_samples(boards[i]);
    }

    printf("\n%-36s %8s  %8s  %13s\n", "Instructions a call", "M3", "M0", "target");
    measure_calls("direct", "-DDIRECT -DARCS=1 -DCALLS=100000", 21, 32);
    measure_calls("indirect", "-DARCS=1 -DCALLS=100000", 21, 32);
    measure_calls("direct, table 75% full", "-DDIRECT -DARCS=414 -DCALLS=2000", 35, 50);
    measure_calls("indirect, table 75% full", "-DARCS=414 -DCALLS=2000", 35, 50);

    printf("\n%-36s %8s  %8s  %13s\n", "Bytes on M3, with start, stop, dump", "flash", "RAM",
           "target");
    measure_size("sampling", "", 4352);
    measure_size("sampling and arcs", FOOTPRINT_WITH_ARCS, 11264);
    return bench_status();
}
