#include "analysis/tails.h"

#include "analysis/jumps.h"
#include "model/sort.h"

#include <string.h>

/* How many functions a search may visit before it gives up; real ones visit a few. */
#define SEARCH_LIMIT 256

struct Tails {
    const Program *program;
    Jumps *jumps;
    GArray *jumpers;  /* SortEntry: a function, and one that jumps to it; no pair twice */
    uint32_t *called; /* by function: the caller's stamp, if it has a direct call to it */
    uint32_t stamp;
    bool calls_by_pointer;
    GArray *forwarders; /* uint32_t: the caller's callees that jump through a pointer */
};

/* Goes backwards from the callee along jumps, and counts the ways in from the caller. */
typedef struct {
    const Tails *tails;
    uint32_t path[TAILS_LONGEST + 1]; /* from the callee */
    guint untried[TAILS_LONGEST + 1]; /* for each of those, where its jumpers in `jumpers` end */
    unsigned depth;
    unsigned ways;
    uint32_t chain[TAILS_LONGEST];
    unsigned length;
} Search;

static bool is_repeat(void *kept, const void *next)
{
    const SortEntry *a = kept;
    const SortEntry *b = next;
    return a->key == b->key && a->index == b->index;
}

Tails *tails_new(const Flat *flat)
{
    guint count = flat->program->functions->len;
    Tails *tails = g_new(Tails, 1);
    *tails = (Tails){.program = flat->program,
                     .jumps = jumps_new(flat),
                     .jumpers = g_array_new(FALSE, FALSE, sizeof(SortEntry)),
                     .called = g_new0(uint32_t, count),
                     .forwarders = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    for (uint32_t function = 0; function < count; function++) {
        for (guint i = tails->jumps->first[function]; i < tails->jumps->first[function + 1]; i++) {
            SortEntry entry = {g_array_index(tails->jumps->targets, uint32_t, i), function};
            g_array_append_val(tails->jumpers, entry);
        }
    }
    sort_by_key(tails->jumpers);
    sort_merge_neighbours(tails->jumpers, is_repeat);
    return tails;
}

void tails_free(Tails *tails)
{
    jumps_free(tails->jumps);
    g_array_unref(tails->jumpers);
    g_free(tails->called);
    g_array_unref(tails->forwarders);
    g_free(tails);
}

static bool jumps_by_pointer(const Jumps *jumps, uint32_t function)
{
    for (guint i = jumps->first[function]; i < jumps->first[function + 1]; i++) {
        if (g_array_index(jumps->targets, uint32_t, i) == PROGRAM_NONE) {
            return true;
        }
    }
    return false;
}

static void note_call(Tails *tails, uint32_t callee)
{
    if (callee == PROGRAM_NONE) {
        tails->calls_by_pointer = true;
    } else if (tails->called[callee] != tails->stamp) {
        tails->called[callee] = tails->stamp;
        if (jumps_by_pointer(tails->jumps, callee)) {
            g_array_append_val(tails->forwarders, callee);
        }
    }
}

static void note_caller(Tails *tails, uint32_t caller)
{
    tails->stamp++;
    tails->calls_by_pointer = caller == PROGRAM_NONE;
    g_array_set_size(tails->forwarders, 0);
    if (caller == PROGRAM_NONE) {
        return;
    }
    const GArray *calls = tails->program->calls;
    const ProgramFunction *function = program_function(tails->program, caller);
    for (guint i = program_first_call(tails->program, function->start);
         i < calls->len && g_array_index(calls, ProgramCall, i).address < function->end; i++) {
        if (!g_array_index(calls, ProgramCall, i).tail) {
            note_call(tails, g_array_index(calls, ProgramCall, i).callee);
        }
    }
}

static void note_way(Search *search, const uint32_t *forwarder)
{
    search->ways++;
    search->length = search->depth - 1;
    memcpy(search->chain, search->path + 1, search->length * sizeof *search->chain);
    if (forwarder != NULL) {
        search->chain[search->length++] = *forwarder;
    }
}

static void enter(Search *search, uint32_t function)
{
    const Tails *tails = search->tails;
    for (unsigned i = 0; i < search->depth; i++) {
        if (search->path[i] == function) {
            return;
        }
    }
    search->untried[search->depth] = sort_count_up_to(tails->jumpers, function);
    search->path[search->depth++] = function;
    bool pointed_at = program_function(tails->program, function)->address_taken;
    if (tails->called[function] == tails->stamp || (pointed_at && tails->calls_by_pointer)) {
        note_way(search, NULL);
    }
    for (guint i = 0; pointed_at && i < tails->forwarders->len; i++) {
        note_way(search, &g_array_index(tails->forwarders, uint32_t, i));
    }
}

unsigned tails_between(Tails *tails, uint32_t caller, uint32_t callee,
                       uint32_t chain[TAILS_LONGEST])
{
    note_caller(tails, caller);
    Search search = {.tails = tails};
    enter(&search, callee);
    const SortEntry *jumpers = (const SortEntry *)(void *)tails->jumpers->data;
    for (unsigned visits = 0; search.depth > 0;) {
        guint *untried = &search.untried[search.depth - 1];
        if (*untried == 0 || jumpers[*untried - 1].key != search.path[search.depth - 1]) {
            search.depth--;
        } else if (search.depth == TAILS_LONGEST || ++visits > SEARCH_LIMIT) {
            return 0;
        } else {
            enter(&search, jumpers[--*untried].index);
        }
    }
    memcpy(chain, search.chain, sizeof search.chain);
    return search.ways == 1 ? search.length : 0;
}
