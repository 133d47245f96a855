#include "analysis/jumps.h"

#define SEVERAL (PROGRAM_NONE - 1)

static void find_unseen_entries(Jumps *jumps, const Flat *flat)
{
    guint count = flat->program->functions->len;
    for (uint32_t function = 0; function < count; function++) {
        jumps->unseen_entry[function] = PROGRAM_NONE;
    }
    for (uint32_t function = 0; function < count; function++) {
        bool unseen = program_function(flat->program, function)->address_taken &&
                      !flat_row(flat, function)->counted;
        for (guint i = jumps->first[function]; unseen && i < jumps->first[function + 1]; i++) {
            uint32_t target = g_array_index(jumps->targets, uint32_t, i);
            if (target != PROGRAM_NONE) {
                uint32_t *entry = &jumps->unseen_entry[target];
                *entry = *entry == PROGRAM_NONE || *entry == function ? function : SEVERAL;
            }
        }
    }
    for (uint32_t function = 0; function < count; function++) {
        uint32_t *entry = &jumps->unseen_entry[function];
        *entry = *entry == SEVERAL ? PROGRAM_NONE : *entry;
    }
}

Jumps *jumps_new(const Flat *flat)
{
    const Program *program = flat->program;
    guint count = program->functions->len;
    Jumps *jumps = g_new(Jumps, 1);
    jumps->first = g_new0(guint, count + 1);
    jumps->targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    jumps->unseen_entry = g_new0(uint32_t, count);
    /* Both lists are in address order. */
    guint next = 0;
    for (uint32_t function = 0; function < count; function++) {
        uint64_t end =
            function + 1 < count ? program_function(program, function + 1)->start : UINT64_MAX;
        for (; next < program->calls->len; next++) {
            const ProgramCall *call = &g_array_index(program->calls, ProgramCall, next);
            if (call->address >= end) {
                break;
            }
            if (call->tail) {
                g_array_append_vals(jumps->targets, &call->callee, 1);
            }
        }
        jumps->first[function + 1] = jumps->targets->len;
    }
    find_unseen_entries(jumps, flat);
    return jumps;
}

void jumps_free(Jumps *jumps)
{
    g_free(jumps->first);
    g_array_unref(jumps->targets);
    g_free(jumps->unseen_entry);
    g_free(jumps);
}
