#include "analysis/calls.h"

#include "analysis/jumps.h"
#include "model/sort.h"

/* How many functions a search along tail calls may visit. It keeps the work linear; real chains
 * are a few long. */
#define SEARCH_LIMIT 64

typedef struct {
    uint64_t from;
    uint64_t count;
    uint32_t callee;
    bool approximate;
} Counted;

/* What a site knows of a function. Stamps save clearing these between sites. */
typedef struct {
    guint counted;   /* the site's stamp if it has a count for the function */
    guint met;       /* the site's stamp if the search has met it, */
    uint32_t jumper; /* and then the function that jumps to it, or PROGRAM_NONE */
} Mark;

/* The counted calls that have one return address: the function called there, and those that it
 * reached by tail calls. */
typedef struct {
    const Flat *flat;
    const Jumps *jumps;
    GArray *arcs;
    const Counted *counted;
    guint count;
    guint stamp;       /* differs from site to site */
    Mark *marks;       /* by function */
    uint32_t wildcard; /* a function that was met and jumps through a pointer, or PROGRAM_NONE */
} Site;

static void add_arc(GArray *arcs, uint32_t caller, uint32_t callee, uint64_t calls,
                    GraphEvidence evidence)
{
    GraphArc arc = {.caller = caller, .callee = callee, .calls = calls, .evidence = evidence};
    g_array_append_val(arcs, arc);
}

/* A function with a hook would have been counted, had it run from here. */
static bool may_have_run(const Site *site, uint32_t function)
{
    const FlatRow *row = flat_row(site->flat, function);
    return !row->counted || row->incomplete || site->marks[function].counted == site->stamp;
}

static bool was_met(const Site *site, uint32_t function)
{
    return site->marks[function].met == site->stamp;
}

static void meet(Site *site, uint32_t function, uint32_t jumper)
{
    site->marks[function].met = site->stamp;
    site->marks[function].jumper = jumper;
}

/* Notes who jumps to each function that `root` can reach by tail calls. Breadth first, so that the
 * shortest chain wins where there are several. */
static void follow_tail_calls(Site *site, uint32_t root)
{
    const Jumps *jumps = site->jumps;
    uint32_t queue[SEARCH_LIMIT];
    queue[0] = root;
    meet(site, root, PROGRAM_NONE);
    for (size_t head = 0, length = 1; head < length; head++) {
        uint32_t function = queue[head];
        for (guint i = jumps->first[function]; i < jumps->first[function + 1]; i++) {
            uint32_t target = g_array_index(jumps->targets, uint32_t, i);
            if (target == PROGRAM_NONE) {
                site->wildcard = site->wildcard != PROGRAM_NONE ? site->wildcard : function;
            } else if (!was_met(site, target) && may_have_run(site, target)) {
                meet(site, target, function);
                if (length < SEARCH_LIMIT) {
                    queue[length++] = target;
                }
            }
        }
    }
}

/* Adds the arc into `callee`, and those into the functions with no hook that led to it. */
static void add_chain(const Site *site, uint32_t caller, uint32_t callee, uint64_t count)
{
    GraphEvidence evidence = GRAPH_COUNTED;
    for (;;) {
        uint32_t jumper = site->marks[callee].jumper;
        add_arc(site->arcs, jumper != PROGRAM_NONE ? jumper : caller, callee, count, evidence);
        if (jumper == PROGRAM_NONE || flat_row(site->flat, jumper)->counted) {
            return;
        }
        callee = jumper;
        evidence = GRAPH_INFERRED;
    }
}

/* A pointer, or a vector, leads to a function whose address is stored somewhere. The other
 * functions counted here came from those by tail calls, if the code allows it. */
static void search_from_pointer(Site *site)
{
    for (guint i = 0; i < site->count; i++) {
        uint32_t callee = site->counted[i].callee;
        if (program_function(site->flat->program, callee)->address_taken) {
            meet(site, callee, PROGRAM_NONE);
        }
    }
    for (guint i = 0; site->count > 1 && i < site->count; i++) {
        uint32_t callee = site->counted[i].callee;
        if (program_function(site->flat->program, callee)->address_taken) {
            follow_tail_calls(site, callee);
        }
    }
    for (guint i = 0; i < site->count; i++) {
        uint32_t entry = site->jumps->unseen_entry[site->counted[i].callee];
        if (!was_met(site, site->counted[i].callee) && entry != PROGRAM_NONE) {
            follow_tail_calls(site, entry);
        }
    }
}

/* Whatever the search has not met must have come through a jump by pointer, if there is one. */
static void search_from_call(Site *site, uint32_t target)
{
    if (site->count == 1 && site->counted[0].callee == target) {
        meet(site, target, PROGRAM_NONE);
        return;
    }
    follow_tail_calls(site, target);
    uint32_t wildcard = site->wildcard;
    for (int pass = 0; wildcard != PROGRAM_NONE && pass < 2; pass++) {
        for (guint i = 0; i < site->count; i++) {
            uint32_t callee = site->counted[i].callee;
            bool likely = program_function(site->flat->program, callee)->address_taken;
            if (!was_met(site, callee) && (likely || pass == 1)) {
                follow_tail_calls(site, callee);
                site->marks[callee].jumper = wildcard;
            }
        }
    }
}

static const ProgramCall *call_before(const Program *program, const Counted *counted)
{
    /* Files hold the return address, with or without its Thumb bit, or an address in the call. */
    uint64_t from = counted->approximate ? counted->from & ~(uint64_t)1 : counted->from;
    const ProgramCall *call = program_call_at(program, from - 1);
    if (call == NULL && counted->approximate) {
        call = program_call_at(program, from);
    }
    bool fits =
        call != NULL && !call->tail && (counted->approximate || call->address + call->size == from);
    return fits ? call : NULL;
}

/* The caller when the machine code has nothing to say. */
static uint32_t caller_by_address(const Flat *flat, const Counted *counted)
{
    const Program *program = flat->program;
    bool decoded = program->machine == PROGRAM_MACHINE_ARM && program->details & PROGRAM_CALLS;
    uint32_t caller = PROGRAM_NONE;
    if (counted->approximate && counted->from != PROFILE_NO_CALLER) {
        caller = program_function_at(program, counted->from);
    } else if (!counted->approximate && !decoded) {
        caller = program_function_at(program, counted->from - 1);
    }
    return caller != PROGRAM_NONE ? caller : flat->unknown_caller;
}

static void resolve_site(Site *site)
{
    const Flat *flat = site->flat;
    const Program *program = flat->program;
    bool by_exception =
        program->machine == PROGRAM_MACHINE_ARM && profile_is_exception_return(site->counted->from);
    const ProgramCall *call = call_before(program, site->counted);
    bool by_pointer = by_exception || (call != NULL && call->callee == PROGRAM_NONE);
    uint32_t caller = by_exception   ? flat->interrupt
                      : call != NULL ? program_function_at(program, call->address)
                                     : PROGRAM_NONE;
    site->wildcard = PROGRAM_NONE;
    if (by_pointer) {
        search_from_pointer(site);
    } else if (call != NULL) {
        search_from_call(site, call->callee);
    }
    for (guint i = 0; i < site->count; i++) {
        const Counted *counted = &site->counted[i];
        if (caller != PROGRAM_NONE && was_met(site, counted->callee)) {
            add_chain(site, caller, counted->callee, counted->count);
        } else {
            bool trusted = by_exception || (by_pointer && caller != PROGRAM_NONE);
            add_arc(site->arcs, trusted ? caller : caller_by_address(flat, counted),
                    counted->callee, counted->count, GRAPH_COUNTED);
        }
    }
}

/* Sorted by return address. Those of functions that lose theirs go straight to `arcs`. */
static GArray *gather(const Flat *flat, GArray *arcs)
{
    const GArray *all = flat->profile->arcs;
    GArray *gathered = g_array_sized_new(FALSE, FALSE, sizeof(Counted), all->len);
    for (guint i = 0; i < all->len; i++) {
        const ProfileArc *arc = &g_array_index(all, ProfileArc, i);
        uint32_t callee = program_function_at(flat->program, arc->self);
        if (callee == PROGRAM_NONE) {
            continue;
        }
        /* libfwprof finds such a callee's true caller, but other runtimes do not. */
        if (arc->approximate && program_function(flat->program, callee)->loses_caller) {
            add_arc(arcs, flat->unknown_caller, callee, arc->count, GRAPH_COUNTED);
        } else {
            Counted counted = {arc->from, arc->count, callee, arc->approximate};
            g_array_append_val(gathered, counted);
        }
    }
    sort_by_key(gathered);
    return gathered;
}

GArray *calls_resolve(const Flat *flat)
{
    guint functions = flat->program->functions->len;
    GArray *arcs = g_array_sized_new(FALSE, FALSE, sizeof(GraphArc), flat->profile->arcs->len);
    g_autoptr(GArray) gathered = gather(flat, arcs);
    g_autoptr(Jumps) jumps = jumps_new(flat);
    Site site = {.flat = flat, .jumps = jumps, .arcs = arcs, .marks = g_new0(Mark, functions)};
    for (guint i = 0; i < gathered->len; i += site.count) {
        site.counted = &g_array_index(gathered, Counted, i);
        site.stamp++;
        site.count = 0;
        while (i + site.count < gathered->len &&
               site.counted[site.count].from == site.counted->from) {
            site.marks[site.counted[site.count++].callee].counted = site.stamp;
        }
        resolve_site(&site);
    }
    g_free(site.marks);
    return arcs;
}

void calls_add_static(const Program *program, GArray *arcs)
{
    for (guint i = 0; i < program->calls->len; i++) {
        const ProgramCall *call = &g_array_index(program->calls, ProgramCall, i);
        uint32_t caller = program_function_at(program, call->address);
        if (caller != PROGRAM_NONE && call->callee != PROGRAM_NONE) {
            add_arc(arcs, caller, call->callee, 0, GRAPH_STATIC);
        }
    }
}
