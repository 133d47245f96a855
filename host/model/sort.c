#include "model/sort.h"

#include <stdbool.h>
#include <string.h>

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)
#define FETCH_AHEAD 16
#define ELEMENTS_A_PAGE 2
#define SHORTEST_GUIDED 64

static size_t element_size(const GArray *array)
{
    return g_array_get_element_size((GArray *)array);
}

static uint64_t key_at(const char *data, size_t size, guint index)
{
    uint64_t key;
    memcpy(&key, data + index * size, sizeof key);
    return key;
}

static bool is_sorted(const GArray *array)
{
    size_t size = element_size(array);
    for (guint i = 1; i < array->len; i++) {
        if (key_at(array->data, size, i) < key_at(array->data, size, i - 1)) {
            return false;
        }
    }
    return true;
}

static void distribute(const SortEntry *from, SortEntry *to, guint count, unsigned shift)
{
    guint next[DIGITS + 1] = {0};
    for (guint i = 0; i < count; i++) {
        next[(from[i].key >> shift) % DIGITS + 1]++;
    }
    for (guint digit = 1; digit < DIGITS; digit++) {
        next[digit] += next[digit - 1];
    }
    for (guint i = 0; i < count; i++) {
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

static void permute(GArray *array, const SortEntry *order)
{
    size_t size = element_size(array);
    g_autofree char *unsorted = g_memdup2(array->data, array->len * size);
    for (guint i = 0; i < array->len; i++) {
        __builtin_prefetch(unsorted + order[MIN(i + FETCH_AHEAD, array->len - 1)].index * size);
        memcpy(array->data + i * size, unsorted + order[i].index * size, size);
    }
}

void sort_by_key(GArray *array)
{
    if (is_sorted(array)) {
        return;
    }
    size_t size = element_size(array);
    SortEntry *entries = g_new0(SortEntry, 2 * (size_t)array->len);
    SortEntry *from = entries;
    SortEntry *to = entries + array->len;
    uint64_t varying = 0;
    for (guint i = 0; i < array->len; i++) {
        from[i] = (SortEntry){key_at(array->data, size, i), i};
        varying |= from[i].key ^ from[0].key;
    }
    for (unsigned shift = 0; shift < 64;) {
        if ((varying >> shift & 1) == 0) {
            shift++;
            continue;
        }
        distribute(from, to, array->len, shift);
        SortEntry *sorted = to;
        to = from;
        from = sorted;
        shift += DIGIT_BITS;
    }
    permute(array, from);
    g_free(entries);
}

/* The answer is known to be from `first` to `end`. */
static guint count_between(const char *data, size_t size, guint first, guint end, uint64_t key)
{
    if (first == end) {
        return first;
    }
    for (guint length = end - first; length > 1; length -= length / 2) {
        guint middle = first + length / 2;
        first = key_at(data, size, middle) <= key ? middle : first;
    }
    return first + (key_at(data, size, first) <= key);
}

guint sort_count_up_to(const GArray *array, uint64_t key)
{
    return count_between(array->data, element_size(array), 0, array->len, key);
}

void sort_guide_clear(SortGuide *guide)
{
    g_free(guide->firsts);
    *guide = (SortGuide){0};
}

/* Pages are sized for the middle half of the keys, so that a few in a distant region, such as
 * functions in RAM, do not coarsen them. */
static void build_guide(const GArray *array, SortGuide *guide)
{
    size_t size = element_size(array);
    uint64_t low = key_at(array->data, size, array->len / 4);
    uint64_t middle_half = key_at(array->data, size, array->len - 1 - array->len / 4) - low;
    sort_guide_clear(guide);
    guide->pages = array->len / ELEMENTS_A_PAGE * 2;
    guide->base = low - MIN(low, middle_half);
    while (middle_half >> guide->shift >= guide->pages / 4) {
        guide->shift++;
    }
    guide->firsts = g_new(guint, guide->pages + 1);
    for (guint page = 0, at = 0; page <= guide->pages; page++) {
        uint64_t start = guide->base + ((uint64_t)page << guide->shift);
        while (at < array->len && key_at(array->data, size, at) < start) {
            at++;
        }
        guide->firsts[page] = at;
    }
}

guint sort_count_guided(const GArray *array, SortGuide *guide, uint64_t key)
{
    size_t size = element_size(array);
    uint64_t page = (key - guide->base) >> guide->shift;
    if (page < guide->pages) {
        guint first = guide->firsts[page];
        guint end = guide->firsts[page + 1];
        if (end <= array->len && (first == 0 || key_at(array->data, size, first - 1) <= key) &&
            (end == array->len || key_at(array->data, size, end) > key)) {
            return count_between(array->data, size, first, end, key);
        }
    }
    /* Building takes a pass over the array, which this many slow searches have paid for. */
    if (array->len >= SHORTEST_GUIDED && ++guide->misses > array->len / 32) {
        build_guide(array, guide);
    }
    return count_between(array->data, size, 0, array->len, key);
}

uint64_t sort_key_descending(double value)
{
    /* Doubles that are not negative order as their bits do. */
    uint64_t bits = 0;
    if (value > 0) {
        memcpy(&bits, &value, sizeof bits);
    }
    return ~bits;
}

void sort_merge_neighbours(GArray *array, bool (*absorb)(void *kept, const void *next))
{
    size_t size = element_size(array);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        const char *next = array->data + i * size;
        if (kept == 0 || !absorb(array->data + (kept - 1) * size, next)) {
            memmove(array->data + kept++ * size, next, size);
        }
    }
    g_array_set_size(array, kept);
}
