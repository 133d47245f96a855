/* Sets fwprof's profile of a firmware beside the emulator's count of its instructions. */
#ifndef SUPPORT_TRUTH_H
#define SUPPORT_TRUTH_H

#include "support/reports.h"
#include "support/rig.h"

typedef struct {
    RigCounts *counts;
    json_t *report;        /* `flat --json` of the dump */
    uint64_t instructions; /* outside libfwprof and the clock's handler */
    char *printed;
    /* Set for firmware that keeps a fixed pace: the function that waits for it, and would have had
     * the sampler's instructions. */
    const char *waiting;
} Truth;

/* Runs app.elf, which must dump and exit with status 0. Counting is always on. */
#define truth_measure(...) truth_measure_with((RigRun){__VA_ARGS__})
Truth *truth_measure_with(RigRun run);

/* In points: the share of a function's instructions, and that of the samples of a row. */
double truth_share(const Truth *truth, const char *function);
double truth_sampled_share(const Truth *truth, const char *key, const char *value);

typedef struct {
    double worst;     /* the greatest error of any function's share, in points */
    unsigned rows;    /* those with a point or more, */
    unsigned covered; /* and how many of them are within their error bar */
} TruthErrors;

TruthErrors truth_errors(const Truth *truth);

/* How many different addresses so many samples should have found. */
double truth_distinct_addresses(const Truth *truth);

void truth_free(Truth *truth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Truth, truth_free)

#endif
