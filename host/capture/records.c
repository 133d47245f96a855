#include "capture/records.h"

#include "model/error.h"

#include <inttypes.h>

bool records_cut_off(GError **error)
{
    return model_fail(error, "it is cut off, or is from a program of another word size; "
                             "copy it again, or take the profile again");
}

bool records_read_histogram(BytesReader *reader, Profile *profile, uint64_t low, uint64_t high,
                            uint64_t size, size_t width, GError **error)
{
    if (reader->overrun || !bytes_holds(reader, size, width)) {
        return records_cut_off(error);
    }
    if (size == 0) {
        return true;
    }
    if (high <= low) {
        return model_fail(error,
                          "it is damaged: a histogram runs from 0x%" PRIx64 " to 0x%" PRIx64
                          "; take the profile again",
                          low, high);
    }
    if (width == sizeof(uint16_t)) {
        ProfileHistogram histogram = {low, high, (size_t)size,
                                      .narrow = bytes_u16s(reader, (size_t)size)};
        g_array_append_val(profile->histograms, histogram);
        return true;
    }
    uint64_t *counts = profile_histogram(profile, low, high, (size_t)size);
    for (size_t i = 0; i < size; i++) {
        counts[i] = bytes_uint(reader, width);
    }
    return true;
}

void records_read_arcs(BytesReader *reader, GArray *arcs, size_t count, RecordsArcForm form)
{
    size_t size = form.tag_size + 2 * form.word_size + form.count_size;
    BytesReader part = bytes_part(reader, count * size);
    if (part.overrun) {
        return;
    }
    guint first = arcs->len;
    g_array_set_size(arcs, first + (guint)count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *fields = part.data + i * size + form.tag_size;
        g_array_index(arcs, ProfileArc, first + i) = (ProfileArc){
            .from = bytes_load(fields, form.word_size, part.big_endian),
            .self = bytes_load(fields + form.word_size, form.word_size, part.big_endian),
            .count = bytes_load(fields + 2 * form.word_size, form.count_size, part.big_endian),
            .approximate = true};
    }
}

uint64_t records_needed(uint64_t count, uint64_t limit)
{
    return count == 0 ? 1 : (count - 1) / limit + 1;
}

uint64_t records_part(uint64_t count, uint64_t limit, uint64_t repeat)
{
    return repeat > count / limit ? 0 : MIN(count - repeat * limit, limit);
}

uint64_t records_largest_bucket(const ProfileHistogram *histogram)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < histogram->size; i++) {
        largest = MAX(largest, profile_count(histogram, i));
    }
    return largest;
}
