/* Sorting and searching arrays whose elements begin with a uint64_t key, most often an address.
 * Reports spend much of their time here, so neither calls a comparison function. */
#ifndef MODEL_SORT_H
#define MODEL_SORT_H

#include <glib.h>
#include <stdint.h>

/* For putting things in order without moving them. */
typedef struct {
    uint64_t key;
    uint32_t index;
} SortEntry;

/* Stable, ascending, and linear in the array's length. */
void sort_by_key(GArray *array);

/* How many elements of a sorted array have a key of at most `key`. */
guint sort_count_up_to(const GArray *array, uint64_t key);

/* A key that puts larger values first. `value` is not negative. */
uint64_t sort_key_descending(double value);

#endif
