#include "record.h"

#define CRC32_POLYNOMIAL 0xEDB88320U

/* Seven bits a byte, so that small numbers take one. */
static void put_number(Record *record, uint32_t number)
{
    for (; number >= 0x80; number >>= 7) {
        record->bytes[record->size++] = (uint8_t)(number | 0x80);
    }
    record->bytes[record->size++] = (uint8_t)number;
}

static void compress(Record *record, const int16_t block[BLOCK_SIZE])
{
    record->size = 0;
    int32_t previous = 0;
    for (int i = 0; i < BLOCK_SIZE; i++) {
        int32_t change = block[i] - previous;
        put_number(record, (uint32_t)(change < 0 ? -2 * change - 1 : 2 * change));
        previous = block[i];
    }
}

static uint32_t crc32(const uint8_t *bytes, size_t size)
{
    uint32_t crc = ~0U;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc & 1 ? (crc >> 1) ^ CRC32_POLYNOMIAL : crc >> 1;
        }
    }
    return ~crc;
}

void record_pack(Record *record, const int16_t block[BLOCK_SIZE])
{
    compress(record, block);
    record->crc = crc32(record->bytes, record->size);
}
