#include "model/sort.h"

#include <stdbool.h>
#include <string.h>

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)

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

/* Follows each cycle of the permutation, so that a large array is not held twice. */
static void permute(GArray *array, SortEntry *order)
{
    size_t size = element_size(array);
    g_autofree char *held = g_malloc(size);
    for (guint first = 0; first < array->len; first++) {
        memcpy(held, array->data + first * size, size);
        for (guint to = first; order[to].index != to;) {
            guint from = order[to].index;
            memcpy(array->data + to * size, from == first ? held : array->data + from * size, size);
            order[to].index = to;
            to = from;
        }
    }
}

void sort_by_key(GArray *array)
{
    if (is_sorted(array)) {
        return;
    }
    size_t size = element_size(array);
    g_autofree SortEntry *entries = g_new0(SortEntry, 2 * (size_t)array->len);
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
}

guint sort_count_up_to(const GArray *array, uint64_t key)
{
    if (array->len == 0) {
        return 0;
    }
    size_t size = element_size(array);
    guint first = 0;
    for (guint length = array->len; length > 1; length -= length / 2) {
        guint middle = first + length / 2;
        first = key_at(array->data, size, middle) <= key ? middle : first;
    }
    return first + (key_at(array->data, size, first) <= key);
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
