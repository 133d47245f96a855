/* Fields of a capture. The same call writes a field or reads it, so that a record's layout is
 * stated once. */
#ifndef CAPTURE_CODEC_H
#define CAPTURE_CODEC_H

#include "capture/bytes.h"

typedef struct {
    GByteArray *out; /* NULL when reading */
    BytesReader in;  /* its `overrun` is also set by a value that is out of range */
    uint64_t previous_address;
} Codec;

typedef void (*CodecItem)(Codec *codec, void *item);

void codec_u64(Codec *codec, uint64_t *value);
void codec_u32(Codec *codec, uint32_t *value);
void codec_u16(Codec *codec, uint16_t *value);
void codec_u8(Codec *codec, uint8_t *value);
void codec_bool(Codec *codec, bool *value);

/* An index that may be PROGRAM_NONE. */
void codec_index(Codec *codec, uint32_t *value);

/* Finite and not negative. */
void codec_real(Codec *codec, double *value);

/* An address in a sorted array, as its distance from the one before. */
void codec_address(Codec *codec, uint64_t *address);

/* The end of a range, as its distance from `start`. */
void codec_end(Codec *codec, uint64_t start, uint64_t *end);

/* What is read points into the input. An empty string and NULL are stored alike, and an optional
 * string is read back as NULL. */
void codec_string(Codec *codec, const char **text);
void codec_optional_string(Codec *codec, const char **text);
void codec_bytes(Codec *codec, const uint8_t **bytes, uint64_t size);

/* A number of items that follow. Reading refuses more than the input could hold. */
void codec_count(Codec *codec, uint32_t *count);

/* A count, and that many items. Reading starts each item zeroed. */
void codec_array(Codec *codec, GArray *array, CodecItem code_item);

#endif
