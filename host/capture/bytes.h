/* The one way that bytes from a file or a target are taken apart, and put together.
 *
 * A read past the end gives zeros and sets `overrun`, which stays set: read a whole record, then
 * check once. Call bytes_holds() before looping or allocating on a count that came from the data.
 */
#ifndef CAPTURE_BYTES_H
#define CAPTURE_BYTES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data; /* borrowed */
    size_t size;
    size_t position;
    bool big_endian; /* may be changed between reads */
    bool overrun;
} BytesReader;

/* A little-endian reader at the start of `data`. */
BytesReader bytes_reader(const void *data, size_t size);
BytesReader bytes_reader_of(GBytes *bytes);

size_t bytes_left(const BytesReader *reader);

/* Whether `count` items of `item_size` bytes are left. No count is too large to ask about. */
bool bytes_holds(const BytesReader *reader, uint64_t count, size_t item_size);

void bytes_seek(BytesReader *reader, uint64_t position);

/* Steps over `size` bytes and returns where they start; NULL if there are fewer. */
const uint8_t *bytes_take(BytesReader *reader, uint64_t size);

/* Steps over `size` bytes and returns a reader of those alone. */
BytesReader bytes_part(BytesReader *reader, uint64_t size);

/* Steps over the next bytes if they are `expected`. A mismatch is not an overrun. */
bool bytes_match(BytesReader *reader, const void *expected, size_t size);

/* An unsigned field of 1 to 8 bytes. */
uint64_t bytes_uint(BytesReader *reader, size_t width);
uint8_t bytes_u8(BytesReader *reader);
uint16_t bytes_u16(BytesReader *reader);
uint32_t bytes_u32(BytesReader *reader);
uint64_t bytes_u64(BytesReader *reader);

/* A new array of `count` 16-bit fields; NULL if there are fewer. */
uint16_t *bytes_u16s(BytesReader *reader, size_t count);

/* A field at a place that is known to hold it. These are inline for the sake of long tables. */
static inline uint64_t bytes_load(const uint8_t *field, size_t width, bool big_endian)
{
    if (!big_endian && width == sizeof(uint32_t)) { /* compilers make this one load */
        return field[0] | (uint32_t)field[1] << 8 | (uint32_t)field[2] << 16 |
               (uint32_t)field[3] << 24;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value = value << 8 | field[big_endian ? i : width - 1 - i];
    }
    return value;
}

static inline void bytes_store(uint8_t *field, uint64_t value, size_t width, bool big_endian)
{
    for (size_t i = 0; i < width; i++) {
        field[big_endian ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
    }
}

/* Appends the low `width` bytes of `value`. */
void bytes_append_uint(GByteArray *out, uint64_t value, size_t width, bool big_endian);

/* Little-endian. */
void bytes_append_u8(GByteArray *out, uint8_t value);
void bytes_append_u16(GByteArray *out, uint16_t value);
void bytes_append_u32(GByteArray *out, uint32_t value);
void bytes_append_u64(GByteArray *out, uint64_t value);

#endif
