/* Packs a block of readings for storage. */
#ifndef DEMO_RECORD_H
#define DEMO_RECORD_H

#include "filter.h"

#include <stddef.h>

typedef struct {
    size_t size;
    uint32_t crc;
    uint8_t bytes[3 * BLOCK_SIZE];
} Record;

void record_pack(Record *record, const int16_t block[BLOCK_SIZE]);

#endif
