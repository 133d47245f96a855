/* Real code with thousands of hot addresses: newlib's formatting, sorting and mathematics. Each
 * job runs BURST times in a row, so a large BURST makes phases. */
#include "profiled.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef BURST
#define BURST 1
#endif
#define SAMPLES 40000

PROFILED_CLOCK;

static volatile double result;
static char text[128];

static uint32_t next_number(void)
{
    static uint32_t number = 1;
    number = number * 1664525U + 1013904223U;
    return number >> 4;
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void sort(void)
{
    int numbers[40];
    for (size_t i = 0; i < 40; i++) {
        numbers[i] = (int)next_number();
    }
    qsort(numbers, 40, sizeof *numbers, compare);
}

static void format(void)
{
    uint32_t number = next_number();
    (void)snprintf(text, sizeof text, "%g %lx %-8s %e", number / 77.0, (unsigned long)number,
                   "volts", 1.0 / number);
    char *rest = NULL;
    result = strtod(text, &rest) + (double)strtoul(rest, NULL, 16);
    time_t now = (time_t)number;
    (void)strftime(text, sizeof text, "%a %d %b %Y %H:%M:%S", gmtime(&now));
}

static void calculate(void)
{
    double x = next_number() / 2e7;
    float y = (float)x;
    result = sin(x) + pow(x, 1.3) + log(x + 1) + atan2(x, 2) + sqrt(x) + fmod(x, 0.3);
    result = expf(y / 9) + tanf(y) + asinf(y / 14) + powf(y, 0.7F) + cbrtf(y) + tanhf(y / 5);
}

int main(void)
{
    static void (*const jobs[])(void) = {sort, format, calculate};
    start_profile();
    for (uint32_t turn = 0; samples_taken() < SAMPLES; turn++) {
        jobs[turn / BURST % 3]();
    }
    return finish_profile();
}
