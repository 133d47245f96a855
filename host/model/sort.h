/* Sorting and searching arrays whose elements begin with a uint64_t key, most often an address.
 * Reports spend much of their time here, so neither calls a comparison function. */
#ifndef MODEL_SORT_H
#define MODEL_SORT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* For putting things in order without moving them. */
typedef struct {
    uint64_t key;
    uint32_t index;
} SortEntry;

/* Stable, ascending, and linear in the array's length. */
void sort_by_key(GArray *array);

/* Removes each element that `absorb` has added to the one kept before it, and says so. */
void sort_merge_neighbours(GArray *array, bool (*absorb)(void *kept, const void *next));

/* How many elements of a sorted array have a key of at most `key`. */
guint sort_count_up_to(const GArray *array, uint64_t key);

/* Where in a sorted array each page of keys begins. Starts zeroed, and follows the array if that
 * changes. */
typedef struct {
    guint *firsts; /* by page, and one more */
    guint pages;
    uint64_t base;
    unsigned shift;
    guint misses; /* since it was built */
} SortGuide;

void sort_guide_clear(SortGuide *guide);

/* As sort_count_up_to(), but touching a few elements and not some twenty, for an array that is
 * searched often. */
guint sort_count_guided(const GArray *array, SortGuide *guide, uint64_t key);

/* A key that puts larger values first. `value` is not negative. */
uint64_t sort_key_descending(double value);

#endif
