#include "capture/bsd.h"

#include "capture/records.h"
#include "model/error.h"

#include <stdlib.h>

#define ARC_WORDS ((size_t)3)
#define MAGIC 0x00051879U
#define OLD_RATE 100 /* the old header has none; this is what GNU gprof assumes */

typedef struct {
    uint64_t low;
    uint64_t high;
    uint64_t end; /* of the histogram, in the file */
    bool has_magic;
    uint32_t rate;
    int32_t counter_bits; /* negative for signed counters */
} Header;

static Header read_header(BytesReader *reader, const Program *program)
{
    Header header = {.low = bytes_uint(reader, program->word_size), .rate = OLD_RATE};
    header.high = bytes_uint(reader, program->word_size);
    header.end = bytes_u32(reader);
    BytesReader ahead = *reader;
    header.has_magic = bytes_u32(&ahead) == MAGIC;
    if (header.has_magic) {
        *reader = ahead;
        header.rate = bytes_u32(reader);
        header.counter_bits = (int32_t)bytes_u32(reader);
        bytes_take(reader, 2 * sizeof(uint32_t));
    }
    header.counter_bits = header.counter_bits != 0 ? header.counter_bits : 16;
    return header;
}

bool bsd_recognise(BytesReader reader, const Program *program)
{
    Header header = read_header(&reader, program);
    if (header.has_magic) {
        return true;
    }
    if (header.low >= header.high || header.end < reader.position || header.end % 2 != 0) {
        return false;
    }
    /* A mon.out begins alike, but does not end in whole arcs that lead into its range. */
    bytes_seek(&reader, header.end);
    while (!reader.overrun && bytes_left(&reader) > 0) {
        BytesReader arc = bytes_part(&reader, ARC_WORDS * program->word_size);
        bytes_take(&arc, program->word_size);
        uint64_t self = bytes_uint(&arc, program->word_size);
        if (self == 0 || self < header.low || self > header.high) {
            return false;
        }
    }
    return !reader.overrun;
}

/* FreeBSD subtracts its own overhead from signed counters, which can leave one a little below 0. */
static void clear_negative(ProfileHistogram *histogram, size_t width)
{
    for (size_t i = 0; i < histogram->size; i++) {
        if (profile_count(histogram, i) >> (8 * width - 1) != 0) {
            profile_widen(histogram)[i] = 0;
        }
    }
}

bool bsd_read(BytesReader *reader, const Program *program, Profile *profile, GError **error)
{
    Header header = read_header(reader, program);
    if (reader->overrun) {
        return records_cut_off(error);
    }
    int64_t bits = llabs(header.counter_bits);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
        return model_fail(error, "it is damaged: its counters have %d bits; take the profile again",
                          header.counter_bits);
    }
    size_t width = (size_t)bits / 8;
    if (header.end < reader->position || (header.end - reader->position) % width != 0) {
        return model_fail(error, "it is damaged: its histogram is no whole number of counters; "
                                 "take the profile again");
    }
    if (!records_read_histogram(reader, profile, header.low, header.high,
                                (header.end - reader->position) / width, width, error)) {
        return false;
    }
    if (header.counter_bits < 0 && profile->histograms->len > 0) {
        clear_negative(&g_array_index(profile->histograms, ProfileHistogram, 0), width);
    }
    profile->rate = header.rate;
    size_t word = program->word_size;
    records_read_arcs(reader, profile->arcs, bytes_left(reader) / (ARC_WORDS * word),
                      (RecordsArcForm){0, word, word});
    return bytes_left(reader) == 0 || records_cut_off(error);
}
