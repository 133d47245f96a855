/* What gmon.out, its BSD forms and mon.out have in common. */
#ifndef CAPTURE_RECORDS_H
#define CAPTURE_RECORDS_H

#include "capture/bytes.h"
#include "model/profile.h"

/* Sets the error for a file that ends within a record, and returns false. */
bool records_cut_off(GError **error);

/* Reads `size` buckets of `width` bytes into a new histogram; a size of 0 adds none. */
bool records_read_histogram(BytesReader *reader, Profile *profile, uint64_t low, uint64_t high,
                            uint64_t size, size_t width, GError **error);

/* The bytes of an arc's fields: a tag, if there is one, a caller and a callee, and a count. */
typedef struct {
    size_t tag_size;
    size_t word_size;
    size_t count_size;
} RecordsArcForm;

/* Appends `count` arcs, which is no more than the bytes that are left, or overruns. */
void records_read_arcs(BytesReader *reader, GArray *arcs, size_t count, RecordsArcForm form);

/* How many records it takes to carry `count` in a field that holds at most `limit`: at least 1. */
uint64_t records_needed(uint64_t count, uint64_t limit);

/* The part of `count` that the record numbered `repeat`, from 0, carries. */
uint64_t records_part(uint64_t count, uint64_t limit, uint64_t repeat);

uint64_t records_largest_bucket(const ProfileHistogram *histogram);

#endif
