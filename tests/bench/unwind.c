/* The walker against a shadow stack on every kind of build, and what it and its table cost. See
 * docs/unwinding.md. */
#include "support/walks.h"

#include <inttypes.h>
#include <stdio.h>

#define SAMPLES 20000
#define LEAST_RIGHT 99.9
#define MOST_TABLE_C 6.0
#define MOST_TABLE_CLASSES 8.0
#define MOST_WALKER_BYTES 700
#define SPARE_PERCENT 25
#define SHALLOW 8
#define DEEP 56
#define LARGE_CODE 1500000
#define MOST_PATCH_SECONDS 2.0

typedef struct {
    const char *core;
    const char *board;
    const char *library;
    double most_instructions; /* a frame: the walker's share of what a sample may take */
} Core;

static const Core CORES[] = {
    {"M0", "microbit", "cortex-m0", 80},
    {"M3", "mps2-an385", "cortex-m3", 50},
    {"M4F", "mps2-an386", "cortex-m4f", 50},
    {"M33", "mps2-an505", "cortex-m33f", 50},
};

static const WalksBuild BUILDS[] = {
    {.flags = "-O0"},
    {.flags = "-O2"},
    {.flags = "-Os"},
    {.flags = "-O2 -flto"},
    {.flags = "-O2", .clang = true},
    {.flags = "-Oz", .clang = true},
};

static bool all_met = true;

static const char *verdict(bool met)
{
    all_met &= met;
    return met ? "" : "  MISSED";
}

/* `least_right` is 0 for a build that has only to give no wrong stack. */
static void measure_build(const Core *core, WalksBuild build, double least_right)
{
    build.board = core->board;
    build.samples = SAMPLES;
    walks_build(&build);
    WalksPatch patch = walks_patch();
    WalksScore score = walks_score(core->board);
    double right = 100.0 * (double)score.right / (double)score.walks;
    double table = 100.0 * patch.table / patch.code;
    double most_table = build.classes ? MOST_TABLE_CLASSES : MOST_TABLE_C;
    printf("%-4s %-5s %-3s %-22s %7.3f%% %5" PRIu64 " %5" PRIu64 "  %.2f%% of %6u  %u/%u%s\n",
           core->core, build.clang ? "clang" : "GCC", build.classes ? "C++" : "C", build.flags,
           right, score.cut, score.wrong, table, patch.code, patch.calls_agreed,
           patch.calls_compared,
           verdict(right >= least_right && score.wrong == 0 && table <= most_table));
}

static void measure_builds(const Core *core)
{
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(BUILDS); i++) {
        WalksBuild build = BUILDS[i / 2];
        build.classes = i % 2;
        measure_build(core, build, LEAST_RIGHT);
    }
    measure_build(core, (WalksBuild){.flags = "-O2 -pg -DCOUNT_CALLS"}, LEAST_RIGHT);
    measure_build(core, (WalksBuild){.flags = "-O2 -DTHROWS", .classes = true}, 0);
}

static double instructions_a_walk(const Core *core)
{
    walks_patch();
    g_autoptr(Command) run =
        rig_run(.board = core->board, .episodes = "fwprof_walk:fwprof_walk_frames");
    g_autoptr(RigCounts) counts = rig_counts_read(RIG_DEFAULT_ELF);
    return rig_counts_episodes(counts, "fwprof_walk").mean;
}

/* The array gets `spare` percent more than the table needs. */
static void build_to_fit(const Core *core, const char *sources, const char *flags, unsigned spare)
{
    RigBuild build = {core->board, sources, flags, .libc = RIG_NEWLIB, .fwprof = true};
    rig_build_with(&build);
    g_autofree char *fitted = g_strdup_printf("%s -DTABLE_BYTES=%u", flags,
                                              walks_patch().table * (100 + spare) / 100 + 8);
    build.flags = fitted;
    rig_build_with(&build);
}

static double instructions_at_depth(const Core *core, unsigned depth, unsigned spare)
{
    g_autofree char *flags = g_strdup_printf("-DDEPTH=%u", depth);
    build_to_fit(core, "walk_log.c walk_chain.c", flags, spare);
    return instructions_a_walk(core);
}

static void measure_chain(const Core *core, unsigned spare)
{
    double shallow = instructions_at_depth(core, SHALLOW, spare);
    double frame = (instructions_at_depth(core, DEEP, spare) - shallow) / (DEEP - SHALLOW);
    printf("%-4s small functions, %2u%% spare: %.1f instructions a frame (target %.0f), and %.0f a "
           "walk%s\n",
           core->core, spare, frame, core->most_instructions, shallow - SHALLOW * frame,
           verdict(frame <= core->most_instructions));
}

static void measure_cost(const Core *core)
{
    measure_chain(core, 0);
    measure_chain(core, SPARE_PERCENT);
    build_to_fit(core, "walk_log.c walk_tasks.c walk_shapes.c walk_libc.c",
                 "-DSAMPLES=5000 -Wl,--gc-sections -Wno-attributes -lm", 0);
    double walk = instructions_a_walk(core);
    WalksScore score = walks_score(core->board);
    double depth = (double)score.frames / (double)score.walks;
    printf("     the C workload: %.0f a walk of %.1f frames, so %.1f a frame with all included\n",
           walk, depth, walk / depth);

    g_autofree char *size = command_output(
        "arm-none-eabi-size \"$BUILD\"/obj/%s/target/src/walk*.o -t | tail -1", core->library);
    guint64 bytes = g_ascii_strtoull(size, NULL, 10);
    printf("     %" PRIu64 " bytes of flash (target %d)%s\n", bytes, MOST_WALKER_BYTES,
           verdict(bytes <= MOST_WALKER_BYTES));
}

/* Real code, many times over: the workload and its libraries, with only local symbols. */
static void measure_patch_time(void)
{
    command_do("arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -O2 -g -r -nostartfiles "
               "\"$SOURCE\"/tests/firmware/walk_libc.c \"$SOURCE\"/tests/firmware/walk_shapes.c "
               "-lm -lc -lgcc -lnosys -o part.o && arm-none-eabi-objcopy -w -L '*' part.o");
    rig_build(.board = "mps2-an385", .sources = "walk_log.c walk_chain.c",
              .flags = "-DTABLE_BYTES=131072 $(yes part.o | head -30)", .fwprof = true);
    g_autoptr(GTimer) timer = g_timer_new();
    WalksPatch patch = walks_patch();
    double seconds = g_timer_elapsed(timer, NULL);
    printf("patch: %.2f s for %u bytes of code (target %.0f s)%s\n", seconds, patch.code,
           MOST_PATCH_SECONDS, verdict(patch.code >= LARGE_CODE && seconds < MOST_PATCH_SECONDS));
}

int main(void)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    command_enter_scratch("bench-unwind");
    for (size_t i = 0; i < G_N_ELEMENTS(CORES); i++) {
        measure_cost(&CORES[i]);
    }
    measure_patch_time();
    printf("\n%d walks a build. Targets: %.1f%% right unless it throws, none wrong, and a table of "
           "%.0f%% (C) or %.0f%% (C++).\n%-39s right   cut wrong  table   of code  .debug_frame\n",
           SAMPLES, LEAST_RIGHT, MOST_TABLE_C, MOST_TABLE_CLASSES, "");
    for (size_t i = 0; i < G_N_ELEMENTS(CORES); i++) {
        measure_builds(&CORES[i]);
    }
    return all_met ? 0 : 1;
}
