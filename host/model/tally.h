/* Finds the elements of a GArray by a key of three words, so that equal ones can be added up. It
 * is the inner loop of summing and of reports by line, where a GHashTable would need a key
 * allocated for each element. */
#ifndef MODEL_TALLY_H
#define MODEL_TALLY_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t words[3];
} TallyKey;

typedef TallyKey (*TallyKeyFunction)(const void *item);
typedef void (*TallyAddFunction)(void *total, void *item);

/* Starts zeroed, and serves one array, which may only grow. */
typedef struct {
    guint *slots; /* an element's index plus 1, or 0 */
    size_t capacity;
    guint indexed;
} Tally;

void tally_clear(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

/* The index of an element that has `key`; else the array's length, where the caller may add it. */
guint tally_find(Tally *tally, GArray *array, TallyKeyFunction key_of, TallyKey key);

/* Adds each item to the total that has its key, or moves it to `totals`, leaving zeros behind. */
void tally_merge(Tally *tally, GArray *totals, GArray *items, TallyKeyFunction key_of,
                 TallyAddFunction add);

#endif
