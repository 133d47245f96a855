/* Smoothing and statistics for one block of readings. */
#ifndef DEMO_FILTER_H
#define DEMO_FILTER_H

#include <stdint.h>

enum {
    BLOCK_SIZE = 64,
};

void filter_smooth(int16_t block[BLOCK_SIZE]);
int32_t filter_median(const int16_t block[BLOCK_SIZE]);
int32_t filter_swing(const int16_t block[BLOCK_SIZE]);

#endif
