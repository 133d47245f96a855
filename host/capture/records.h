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

/* Reads a caller, a callee and a count. */
ProfileArc records_read_arc(BytesReader *reader, size_t word_size, size_t count_size);

/* How many records it takes to carry `count` in a field that holds at most `limit`: at least 1. */
uint64_t records_needed(uint64_t count, uint64_t limit);

/* The part of `count` that the record numbered `repeat`, from 0, carries. */
uint64_t records_part(uint64_t count, uint64_t limit, uint64_t repeat);

uint64_t records_largest_bucket(const ProfileHistogram *histogram);

#endif
