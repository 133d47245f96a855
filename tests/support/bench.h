/* Prints benchmarks' figures beside their targets. */
#ifndef SUPPORT_BENCH_H
#define SUPPORT_BENCH_H

#include <stddef.h>

/* A column of 10, with "!" after a figure that is over its target. */
void bench_show(double figure, int decimals, double target);

/* Leaves the figures in ascending order. */
double bench_sort_for_median(double *figures, size_t count);

/* The exit status: a failure if any figure was over its target. */
int bench_status(void);

#endif
