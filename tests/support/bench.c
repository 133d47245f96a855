#include "support/bench.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool all_met = true;

void bench_show(double figure, int decimals, double target)
{
    all_met &= figure <= target;
    printf(" %8.*f%c", decimals, figure, figure <= target ? ' ' : '!');
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

double bench_sort_for_median(double *figures, size_t count)
{
    qsort(figures, count, sizeof *figures, ascending);
    return (figures[(count - 1) / 2] + figures[count / 2]) / 2;
}

int bench_status(void)
{
    return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
