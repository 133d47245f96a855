#include "capture/bytes.h"

#include <string.h>

BytesReader bytes_reader(const void *data, size_t size)
{
    /* An empty GBytes has no data, and NULL is how bytes_take() fails. */
    return (BytesReader){.data = data != NULL ? data : "", .size = size};
}

BytesReader bytes_reader_of(GBytes *bytes)
{
    return bytes_reader(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

size_t bytes_left(const BytesReader *reader)
{
    return reader->size - reader->position;
}

bool bytes_holds(const BytesReader *reader, uint64_t count, size_t item_size)
{
    return item_size == 0 || count <= bytes_left(reader) / item_size;
}

static void overrun(BytesReader *reader)
{
    reader->position = reader->size;
    reader->overrun = true;
}

void bytes_seek(BytesReader *reader, uint64_t position)
{
    if (position > reader->size) {
        overrun(reader);
    } else {
        reader->position = (size_t)position;
    }
}

const uint8_t *bytes_take(BytesReader *reader, uint64_t size)
{
    if (size > bytes_left(reader)) {
        overrun(reader);
        return NULL;
    }
    const uint8_t *start = reader->data + reader->position;
    reader->position += (size_t)size;
    return start;
}

BytesReader bytes_part(BytesReader *reader, uint64_t size)
{
    const uint8_t *start = bytes_take(reader, size);
    BytesReader part = bytes_reader(start, start != NULL ? (size_t)size : 0);
    part.big_endian = reader->big_endian;
    part.overrun = start == NULL;
    return part;
}

bool bytes_match(BytesReader *reader, const void *expected, size_t size)
{
    if (size > bytes_left(reader) || memcmp(reader->data + reader->position, expected, size) != 0) {
        return false;
    }
    reader->position += size;
    return true;
}

uint64_t bytes_uint(BytesReader *reader, size_t width)
{
    const uint8_t *field = bytes_take(reader, width);
    return field != NULL ? bytes_load(field, width, reader->big_endian) : 0;
}

uint16_t *bytes_u16s(BytesReader *reader, size_t count)
{
    if (!bytes_holds(reader, count, sizeof(uint16_t))) {
        overrun(reader);
        return NULL;
    }
    size_t size = count * sizeof(uint16_t);
    uint16_t *values = g_memdup2(bytes_take(reader, size), size);
    bool foreign = reader->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    for (size_t i = 0; foreign && i < count; i++) {
        values[i] = GUINT16_SWAP_LE_BE(values[i]);
    }
    return values;
}

uint8_t bytes_u8(BytesReader *reader)
{
    return (uint8_t)bytes_uint(reader, sizeof(uint8_t));
}

uint16_t bytes_u16(BytesReader *reader)
{
    return (uint16_t)bytes_uint(reader, sizeof(uint16_t));
}

uint32_t bytes_u32(BytesReader *reader)
{
    return (uint32_t)bytes_uint(reader, sizeof(uint32_t));
}

uint64_t bytes_u64(BytesReader *reader)
{
    return bytes_uint(reader, sizeof(uint64_t));
}

void bytes_append_uint(GByteArray *out, uint64_t value, size_t width, bool big_endian)
{
    uint8_t field[sizeof value];
    g_assert(width <= sizeof field);
    bytes_store(field, value, width, big_endian);
    g_byte_array_append(out, field, (guint)width);
}

void bytes_append_u8(GByteArray *out, uint8_t value)
{
    bytes_append_uint(out, value, sizeof value, false);
}

void bytes_append_u16(GByteArray *out, uint16_t value)
{
    bytes_append_uint(out, value, sizeof value, false);
}

void bytes_append_u32(GByteArray *out, uint32_t value)
{
    bytes_append_uint(out, value, sizeof value, false);
}

void bytes_append_u64(GByteArray *out, uint64_t value)
{
    bytes_append_uint(out, value, sizeof value, false);
}
