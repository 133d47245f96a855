#include "model/rank.h"

#include "model/sort.h"

#include <stdbool.h>
#include <string.h>

static gint compare_names(gconstpointer left, gconstpointer right, gpointer ranks)
{
    const char *a = ((const Rank *)ranks)[((const SortEntry *)left)->index].name;
    const char *b = ((const Rank *)ranks)[((const SortEntry *)right)->index].name;
    return strcmp(a, b);
}

static bool ties(const Rank *a, const Rank *b)
{
    return a->time == b->time && a->tie == b->tie;
}

GArray *rank_order(const GArray *ranks)
{
    const Rank *all = (const Rank *)(void *)ranks->data;
    guint count = ranks->len;
    g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(SortEntry), count);
    SortEntry *entries = (SortEntry *)(void *)g_array_set_size(sorted, count)->data;
    for (guint i = 0; i < count; i++) {
        entries[i] = (SortEntry){all[i].tie, i};
    }
    sort_by_key(sorted);
    for (guint i = 0; i < count; i++) {
        entries[i].key = sort_key_descending(all[entries[i].index].time);
    }
    sort_by_key(sorted);
    for (guint first = 0, end = 1; end <= count; end++) {
        if (end == count || !ties(&all[entries[first].index], &all[entries[end].index])) {
            if (end - first > 1 && all[entries[first].index].name != NULL) {
                g_qsort_with_data(entries + first, (gint)(end - first), sizeof *entries,
                                  compare_names, ranks->data);
            }
            first = end;
        }
    }
    GArray *ids = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint32_t)), count);
    for (guint i = 0; i < count; i++) {
        g_array_index(ids, uint32_t, i) = all[entries[i].index].id;
    }
    return ids;
}
