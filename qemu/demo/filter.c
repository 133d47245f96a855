#include "filter.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAPS = 16,
    GAIN = 256, /* the sum of the weights */
};

static int16_t low_pass(int16_t reading)
{
    static const int16_t weights[TAPS] = {1, 3, 7, 13, 19, 25, 29, 31, 31, 29, 25, 19, 13, 7, 3, 1};
    static int16_t history[TAPS];
    static unsigned newest;
    history[++newest % TAPS] = reading;
    int32_t sum = 0;
    for (unsigned i = 0; i < TAPS; i++) {
        sum += weights[i] * history[(newest - i) % TAPS];
    }
    return (int16_t)(sum / GAIN);
}

void filter_smooth(int16_t block[BLOCK_SIZE])
{
    for (int i = 0; i < BLOCK_SIZE; i++) {
        block[i] = low_pass(block[i]);
    }
}

static int compare_readings(const void *a, const void *b)
{
    return *(const int16_t *)a - *(const int16_t *)b;
}

int32_t filter_median(const int16_t block[BLOCK_SIZE])
{
    int16_t sorted[BLOCK_SIZE];
    memcpy(sorted, block, sizeof sorted);
    qsort(sorted, BLOCK_SIZE, sizeof sorted[0], compare_readings);
    return sorted[BLOCK_SIZE / 2];
}

int32_t filter_swing(const int16_t block[BLOCK_SIZE])
{
    int32_t lowest = block[0];
    int32_t highest = block[0];
    for (int i = 1; i < BLOCK_SIZE; i++) {
        lowest = block[i] < lowest ? block[i] : lowest;
        highest = block[i] > highest ? block[i] : highest;
    }
    return highest - lowest;
}
