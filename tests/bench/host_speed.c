/* CPU time and peak memory of reports, side by side with GNU gprof. See docs/host-speed.md. */
#include "support/command.h"
#include "support/generate.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define GNU "arm-none-eabi-gprof"
#define SUMMED_FILES 100
#define SAMPLES_A_FUNCTION 10
#define MOST_RUNS 15
#define SECONDS_A_FIGURE 4.0 /* no further run starts once a pair of commands has used this */
#define SHAPE_FUNCTIONS 20000
#define SHAPE_GROWTH 5
#define MOST_GROWTH 10.0 /* of time, for SHAPE_GROWTH times the size; quadratic would be 25 */

typedef struct {
    const char *name;
    const char *gnu;
    const char *classic;
    const char *native;
    bool summed;
    double target; /* at 20,000 functions */
} Job;

static const Job JOBS[] = {
    {"flat", "-b -p", "gprof -b -p", "flat --elf", false, 4},
    {"graph", "-b -q", "gprof -b -q", "graph --elf", false, 4},
    {"by line", "-b -p -l", "gprof -b -p -l", "flat --by line --elf", false, 6},
    {"all by line", "-b -l", "gprof -b -l", NULL, false, 6},
    {"sum 100", "-s", "gprof -s", NULL, true, 10},
    {"flat of 100", "-b -p", "gprof -b -p", "flat --elf", true, 10},
};

static double children_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* No shell runs it, so that the time is the command's alone. */
static double cpu_seconds(const char *line)
{
    g_auto(GStrv) arguments = NULL;
    int status = 0;
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    double before = children_seconds();
    if (!g_shell_parse_argv(line, NULL, &arguments, NULL) ||
        !g_spawn_sync(NULL, arguments, NULL, flags, NULL, NULL, NULL, NULL, &status, NULL) ||
        status != 0) {
        g_error("failed: %s", line);
    }
    return children_seconds() - before;
}

/* The commands take turns, so that a noisy spell hits them alike. A line may be NULL. */
static void best_times(char *const *lines, size_t count, double *best)
{
    double spent = 0;
    for (int run = 0; run < MOST_RUNS && (run < 3 || spent < SECONDS_A_FIGURE); run++) {
        for (size_t i = 0; i < count; i++) {
            double seconds = lines[i] != NULL ? cpu_seconds(lines[i]) : 0;
            best[i] = run == 0 ? seconds : MIN(best[i], seconds);
            spent += seconds;
        }
    }
}

static double peak_megabytes(const char *line)
{
    g_autofree char *kilobytes = command_output("env time -f %%M %s 2>&1 >/dev/null", line);
    return g_ascii_strtod(kilobytes, NULL) / 1024;
}

/* Returns the files' names. */
static char *write_profiles(const Generated *program, guint count)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("%u-%u.gmon", program->functions->len, i);
        GenerateRun run = {i, program->functions->len * SAMPLES_A_FUNCTION, 2, 1000};
        generate_gmon(program, run, name, NULL);
        g_string_append_printf(names, " %s", name);
    }
    return g_string_free(names, FALSE);
}

static char *line_of(const char *tool, const char *options, const Generated *program,
                     const char *files)
{
    return options != NULL ? g_strdup_printf("%s %s '%s'%s", tool, options, program->elf, files)
                           : NULL;
}

/* Memory has a target only at the largest size: below it, shared libraries are most of it. */
static bool compare(const Job *job, const Generated *program, const char *files, double target,
                    bool memory_counts)
{
    char *lines[] = {line_of(GNU, job->gnu, program, files),
                     line_of("fwprof", job->classic, program, files),
                     line_of("fwprof", job->native, program, files)};
    double best[G_N_ELEMENTS(lines)];
    best_times(lines, G_N_ELEMENTS(lines), best);
    double gnu_memory = peak_megabytes(lines[0]);
    bool met = true;
    printf("%9u  %-11s %8.1f %5.0f", program->functions->len, job->name, 1e3 * best[0], gnu_memory);
    for (size_t i = 1; i < G_N_ELEMENTS(lines); i++) {
        if (lines[i] == NULL) {
            printf("%23s", "");
            continue;
        }
        double memory = peak_megabytes(lines[i]);
        printf("  %8.1f %5.0f %5.1fx", 1e3 * best[i], memory, best[0] / best[i]);
        met &= best[0] >= target * best[i] && (!memory_counts || memory <= gnu_memory);
        g_free(lines[i]);
    }
    g_free(lines[0]);
    printf(target > 0 ? "  %5.0fx  %s\n" : "\n", target, met ? "met" : "MISSED");
    return met;
}

static bool compare_at(guint functions)
{
    g_autoptr(Generated) program =
        generate_program((GenerateSpec){GENERATE_RANDOM, functions, 1, false});
    g_autofree char *many = write_profiles(program, SUMMED_FILES);
    g_autofree char *one = write_profiles(program, 1);
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(JOBS); i++) {
        double target = functions >= 20000 ? JOBS[i].target : functions >= 2000 ? 2 : 0;
        met &= compare(&JOBS[i], program, JOBS[i].summed ? many : one, target, functions >= 20000);
    }
    command_do("rm ./*.gmon");
    return met;
}

static bool compare_shape(const char *name, GenerateShape shape)
{
    g_autoptr(Generated) small = generate_program((GenerateSpec){shape, SHAPE_FUNCTIONS, 1, true});
    g_autoptr(Generated) large =
        generate_program((GenerateSpec){shape, SHAPE_GROWTH * SHAPE_FUNCTIONS, 1, true});
    g_autofree char *small_file = write_profiles(small, 1);
    g_autofree char *large_file = write_profiles(large, 1);
    g_autofree char *gnu = line_of(GNU, "-b", small, small_file);
    printf("%-18s %8.0f", name, 1e3 * cpu_seconds(gnu));
    static const char *const OURS[] = {"gprof -b", "graph --elf", "gprof --bsd -b -C 2"};
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(OURS); i++) {
        g_autofree char *small_line = line_of("fwprof", OURS[i], small, small_file);
        g_autofree char *large_line = line_of("fwprof", OURS[i], large, large_file);
        double best[2];
        best_times((char *[]){small_line, large_line}, 2, best);
        printf("  %8.1f %5.1fx", 1e3 * best[0], best[1] / best[0]);
        met &= best[1] <= MOST_GROWTH * best[0];
    }
    printf("  %5.0fx  %s\n", MOST_GROWTH, met ? "met" : "MISSED");
    return met;
}

int main(void)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    command_enter_scratch("host_speed");
    printf("Reports: CPU ms, peak MB and speed-up; the best of several runs\n"
           "%9s  %-11s %14s  %21s  %21s  %6s\n",
           "functions", "report", "GNU gprof", "fwprof gprof", "fwprof flat, graph", "target");
    bool met = compare_at(200);
    met &= compare_at(2000);
    met &= compare_at(20000);
    printf(
        "\nAwkward shapes without DWARF: CPU ms at %u functions, and growth for %u times as many\n"
        "%-17s %9s  %15s  %15s  %15s  %6s\n",
        SHAPE_FUNCTIONS, SHAPE_GROWTH, "shape", "GNU gprof", "fwprof gprof", "fwprof graph",
        "--bsd -C 2", "limit");
    met &= compare_shape("random", GENERATE_RANDOM);
    met &= compare_shape("all call one", GENERATE_FAN_IN);
    met &= compare_shape("one deep chain", GENERATE_CHAIN);
    met &= compare_shape("one big cycle", GENERATE_RING);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
