#include "device/stack_tree.h"

#include "model/error.h"

#include <string.h>

/* The tree is thinned each time that the samples have grown by about an eighth, so each attempt
 * has a better chance than the one before. */
enum {
    ATTEMPTS = 32
};

static bool read_once(Link *link, const struct fwprof_tree_place *place, uint32_t *words,
                      bool *steady, GError **error)
{
    struct fwprof_tree before;
    uint32_t generation = 0;
    if (!link_read(link, place->tree, &before, sizeof before, error)) {
        return false;
    }
    memcpy(words, &before, sizeof before);
    size_t nodes = (CLAMP(before.used, sizeof before, place->size) - sizeof before + 3) / 4 * 4;
    if ((nodes > 0 &&
         !link_read(link, place->tree + sizeof before, words + sizeof before / 4, nodes, error)) ||
        !link_read(link, place->tree + offsetof(struct fwprof_tree, generation), &generation,
                   sizeof generation, error)) {
        return false;
    }
    *steady = generation == before.generation;
    return true;
}

uint32_t *stack_tree_read(Link *link, const struct fwprof_tree_place *place, GError **error)
{
    uint32_t *words = g_malloc0(place->size);
    bool read = true;
    bool steady = false;
    for (int attempt = 0; read && !steady && attempt < ATTEMPTS; attempt++) {
        read = read_once(link, place, words, &steady, error);
    }
    if (steady) {
        return words;
    }
    g_free(words);
    if (read) {
        model_fail(error, "the tree of stacks was thinned or reset during every reading; let the "
                          "profile run for longer, sample at a lower rate, or dump it");
    }
    return NULL;
}
