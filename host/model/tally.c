#include "model/tally.h"

#include <stdbool.h>
#include <string.h>

static bool same(TallyKey a, TallyKey b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1] && a.words[2] == b.words[2];
}

static size_t hash(TallyKey key)
{
    uint64_t mixed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key.words); i++) {
        mixed = (mixed ^ key.words[i]) * 0x9E3779B97F4A7C15U;
        mixed ^= mixed >> 32;
    }
    return (size_t)mixed;
}

/* The slot that holds `key`, or the empty one where it belongs. */
static guint *slot_for(const Tally *tally, GArray *array, TallyKeyFunction key_of, TallyKey key)
{
    size_t size = g_array_get_element_size(array);
    for (size_t at = hash(key);; at++) {
        guint *slot = &tally->slots[at & (tally->capacity - 1)];
        if (*slot == 0 || same(key_of(array->data + (*slot - 1) * size), key)) {
            return slot;
        }
    }
}

static void catch_up(Tally *tally, GArray *array, TallyKeyFunction key_of)
{
    if (tally->capacity <= 2 * (size_t)array->len) {
        tally_clear(tally);
        tally->capacity = (size_t)4 << g_bit_storage(array->len);
        tally->slots = g_new0(guint, tally->capacity);
    }
    while (tally->indexed < array->len) {
        size_t offset = (size_t)tally->indexed * g_array_get_element_size(array);
        *slot_for(tally, array, key_of, key_of(array->data + offset)) = ++tally->indexed;
    }
}

void tally_clear(Tally *tally)
{
    g_free(tally->slots);
    *tally = (Tally){0};
}

guint tally_find(Tally *tally, GArray *array, TallyKeyFunction key_of, TallyKey key)
{
    catch_up(tally, array, key_of);
    guint slot = *slot_for(tally, array, key_of, key);
    return slot != 0 ? slot - 1 : array->len;
}

void tally_merge(Tally *tally, GArray *totals, GArray *items, TallyKeyFunction key_of,
                 TallyAddFunction add)
{
    size_t size = g_array_get_element_size(totals);
    guint at = 0;
    for (guint i = 0; i < items->len; i++, at++) {
        char *item = items->data + i * size;
        TallyKey key = key_of(item);
        /* Runs of one program mostly list the same things in the same order. */
        if (at >= totals->len || !same(key_of(totals->data + at * size), key)) {
            at = tally_find(tally, totals, key_of, key);
        }
        if (at < totals->len) {
            add(totals->data + at * size, item);
        } else {
            g_array_append_vals(totals, item, 1);
            memset(item, 0, size);
        }
    }
}
