/* Splits each arc of gprof's call graph by the source line of the call. */
#include "analysis/gprof_parts.h"
#include "model/sort.h"

static uint32_t find_arc(const Graph *graph, uint32_t caller, uint32_t callee)
{
    uint32_t low = graph->nodes[caller].first_callee;
    uint32_t end = low + graph->nodes[caller].callee_count;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (graph_arc(graph, middle)->callee < callee) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < end && graph_arc(graph, low)->callee == callee ? low : PROGRAM_NONE;
}

static bool absorb_site(void *kept, const void *next)
{
    GprofSite *into = kept;
    const GprofSite *site = next;
    bool same = into->arc == site->arc && into->place.source == site->place.source &&
                into->place.line == site->place.line;
    into->calls = profile_add(into->calls, same ? site->calls : 0);
    return same;
}

/* A call that reached its callee through a tail call has no arc from its own function, and so no
 * site. */
static void add_site(const GprofWork *work, const ProfileArc *arc, GArray *sites)
{
    const Program *program = work->report->flat->program;
    const ProgramCall *call = program_call_at(program, (arc->from & ~(uint64_t)1) - 1);
    uint64_t address = call != NULL && !call->tail ? call->address : arc->from - !arc->approximate;
    uint32_t caller = program_function_at(program, address);
    uint32_t callee = program_function_at(program, arc->self);
    if (caller != PROGRAM_NONE && callee != PROGRAM_NONE) {
        uint32_t index = find_arc(work->report->graph, work->owners[caller], work->owners[callee]);
        if (index != PROGRAM_NONE) {
            g_array_append_val(sites,
                               ((GprofSite){index, program_place(program, address), arc->count}));
        }
    }
}

void gprof_find_sites(const GprofWork *work)
{
    const Flat *flat = work->report->flat;
    GArray *sites = work->report->sites;
    for (guint i = 0; i < flat->profile->arcs->len; i++) {
        add_site(work, &g_array_index(flat->profile->arcs, ProfileArc, i), sites);
    }
    sort_by_key(sites);
    sort_merge_neighbours(sites, absorb_site);
}
