#include "capture/codec.h"

#include <math.h>
#include <string.h>

#define MORE 0x80 /* LEB128: seven bits a byte, low ones first */

static void write_number(GByteArray *out, uint64_t value)
{
    uint8_t bytes[10];
    guint length = 0;
    for (; value >= MORE; value >>= 7) {
        bytes[length++] = (uint8_t)(value | MORE);
    }
    bytes[length++] = (uint8_t)value;
    g_byte_array_append(out, bytes, length);
}

static uint64_t read_number(BytesReader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = bytes_u8(in);
        value |= (uint64_t)(byte % MORE) << shift;
        if (byte < MORE) {
            return value;
        }
    }
    in->overrun = true;
    return 0;
}

/* Returns `value` when writing, and what was read when reading. */
static uint64_t number(Codec *codec, uint64_t value, uint64_t largest)
{
    if (codec->out != NULL) {
        write_number(codec->out, value);
        return value;
    }
    value = read_number(&codec->in);
    codec->in.overrun |= value > largest;
    return codec->in.overrun ? 0 : value;
}

void codec_u64(Codec *codec, uint64_t *value)
{
    *value = number(codec, *value, UINT64_MAX);
}

void codec_u32(Codec *codec, uint32_t *value)
{
    *value = (uint32_t)number(codec, *value, UINT32_MAX);
}

void codec_u16(Codec *codec, uint16_t *value)
{
    *value = (uint16_t)number(codec, *value, UINT16_MAX);
}

void codec_u8(Codec *codec, uint8_t *value)
{
    *value = (uint8_t)number(codec, *value, UINT8_MAX);
}

void codec_bool(Codec *codec, bool *value)
{
    *value = number(codec, *value, 1) != 0;
}

void codec_index(Codec *codec, uint32_t *value)
{
    *value = (uint32_t)number(codec, *value + 1U, UINT32_MAX) - 1U;
}

void codec_real(Codec *codec, double *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    codec_u64(codec, &bits);
    memcpy(value, &bits, sizeof bits);
    codec->in.overrun |= !isfinite(*value) || *value < 0;
}

void codec_end(Codec *codec, uint64_t start, uint64_t *end)
{
    *end = start + number(codec, *end - start, UINT64_MAX - start);
}

void codec_address(Codec *codec, uint64_t *address)
{
    codec_end(codec, codec->previous_address, address);
    codec->previous_address = *address;
}

void codec_bytes(Codec *codec, const uint8_t **bytes, uint64_t size)
{
    if (codec->out != NULL) {
        g_byte_array_append(codec->out, *bytes, (guint)size);
    } else {
        *bytes = bytes_take(&codec->in, size);
    }
}

void codec_string(Codec *codec, const char **text)
{
    const uint8_t *bytes = (const uint8_t *)(*text != NULL ? *text : "");
    uint64_t length = number(codec, strlen((const char *)bytes), UINT32_MAX);
    codec_bytes(codec, &bytes, length + 1);
    if (codec->out == NULL) {
        codec->in.overrun |= bytes == NULL || bytes[length] != '\0';
        *text = codec->in.overrun ? "" : (const char *)bytes;
    }
}

void codec_optional_string(Codec *codec, const char **text)
{
    codec_string(codec, text);
    if (codec->out == NULL && **text == '\0') {
        *text = NULL;
    }
}

void codec_count(Codec *codec, uint32_t *count)
{
    *count = (uint32_t)number(codec, *count, MIN(bytes_left(&codec->in), UINT32_MAX));
}

void codec_array(Codec *codec, GArray *array, CodecItem code_item)
{
    size_t size = g_array_get_element_size(array);
    uint32_t count = array->len;
    codec_count(codec, &count);
    if (codec->out == NULL && count > 0) {
        memset(g_array_set_size(array, count)->data, 0, count * size);
    }
    codec->previous_address = 0;
    for (uint32_t i = 0; i < count; i++) {
        code_item(codec, array->data + i * size);
    }
}
