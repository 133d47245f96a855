#include "capture/mon.h"

#include "capture/records.h"

#define RATE 60
#define WORD sizeof(uint32_t)

static ProfileArc read_counter(BytesReader *reader)
{
    ProfileArc arc = {.from = PROFILE_NO_CALLER, .self = bytes_u32(reader), .approximate = true};
    arc.count = bytes_u32(reader);
    return arc;
}

bool mon_recognise(BytesReader reader, const Program *program)
{
    uint32_t low = bytes_u32(&reader);
    uint32_t high = bytes_u32(&reader);
    for (uint32_t left = bytes_u32(&reader); left > 0 && !reader.overrun; left--) {
        ProfileArc counter = read_counter(&reader);
        bool unused = counter.self == 0 && counter.count == 0;
        bool in_range = counter.self >= low && counter.self <= high;
        if (!unused && !in_range && program_function_at(program, counter.self) == PROGRAM_NONE) {
            return false;
        }
    }
    size_t left = bytes_left(&reader);
    return low < high && left > 0 && left % sizeof(uint16_t) == 0 &&
           left / sizeof(uint16_t) <= high - low;
}

bool mon_read(BytesReader *reader, Profile *profile, GError **error)
{
    uint32_t low = bytes_u32(reader);
    uint32_t high = bytes_u32(reader);
    for (uint32_t left = bytes_u32(reader); left > 0 && !reader->overrun; left--) {
        ProfileArc counter = read_counter(reader);
        if (counter.count > 0) {
            g_array_append_val(profile->arcs, counter);
        }
    }
    profile->rate = RATE;
    return records_read_histogram(reader, profile, low, high, bytes_left(reader) / sizeof(uint16_t),
                                  sizeof(uint16_t), error);
}

static bool fits(const Profile *profile)
{
    if (profile->rate != RATE || profile->dimension[0] != '\0' || profile->histograms->len != 1 ||
        profile->samples->len > 0 || profile->blocked > 0) {
        return false;
    }
    for (guint i = 0; i < profile->arcs->len; i++) {
        const ProfileArc *arc = &g_array_index(profile->arcs, ProfileArc, i);
        if (arc->self > UINT32_MAX || arc->count > UINT32_MAX) {
            return false;
        }
    }
    const ProfileHistogram *histogram = &g_array_index(profile->histograms, ProfileHistogram, 0);
    return histogram->high <= UINT32_MAX && records_largest_bucket(histogram) <= UINT16_MAX;
}

GBytes *mon_write(const Program *program, const Profile *profile)
{
    if (!fits(profile)) {
        return NULL;
    }
    const ProfileHistogram *histogram = &g_array_index(profile->histograms, ProfileHistogram, 0);
    GByteArray *out = g_byte_array_new();
    bytes_append_uint(out, histogram->low, WORD, program->big_endian);
    bytes_append_uint(out, histogram->high, WORD, program->big_endian);
    bytes_append_uint(out, profile->arcs->len, WORD, program->big_endian);
    for (guint i = 0; i < profile->arcs->len; i++) {
        const ProfileArc *arc = &g_array_index(profile->arcs, ProfileArc, i);
        bytes_append_uint(out, arc->self, WORD, program->big_endian);
        bytes_append_uint(out, arc->count, WORD, program->big_endian);
    }
    for (size_t i = 0; i < histogram->size; i++) {
        bytes_append_uint(out, profile_count(histogram, i), sizeof(uint16_t), program->big_endian);
    }
    return g_byte_array_free_to_bytes(out);
}
