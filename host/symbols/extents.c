#include "symbols/extents.h"

#include "model/sort.h"
#include "symbols/names.h"

#include <string.h>

/* All the marks at one address. */
typedef struct {
    uint64_t address;
    uint64_t limit;
    uint64_t size;           /* of the longest function */
    const ExtentsMark *best; /* the function or label to name it after */
    bool code_begins;
    bool data_begins;
    bool object;
} Place;

typedef struct {
    Program *program;
    uint64_t sized_end;   /* functions that state their size cover the addresses up to here */
    bool last_is_unsized; /* the latest function lasts until something else begins */
    bool last_is_label;
} Walk;

/* Larger is better. Weak aliases lose, so that Default_Handler is not called HardFault_Handler. */
static unsigned rank(const ExtentsMark *mark)
{
    unsigned underscores = (unsigned)MIN(strspn(mark->name, "_"), 3);
    unsigned score = mark->kind == EXTENTS_FUNCTION;
    score = score * 2 + !mark->weak;
    score = score * 2 + (strstr(mark->name, "Default") || strstr(mark->name, "default"));
    score = score * 2 + (g_str_has_prefix(mark->name, "__aeabi_") != FALSE); /* what code calls */
    score = score * 2 + (mark->size > 0);
    score = score * 2 + !mark->local;
    score = score * 2 + (strchr(mark->name, '.') == NULL);
    return score * 4 + 3 - underscores;
}

static bool names_better(const ExtentsMark *mark, const ExtentsMark *other)
{
    if (rank(mark) != rank(other)) {
        return rank(mark) > rank(other);
    }
    /* The shorter name is the one that code calls: snprintf, not newlib-nano's sniprintf. */
    size_t length = strlen(mark->name);
    size_t other_length = strlen(other->name);
    return length != other_length ? length < other_length : strcmp(mark->name, other->name) < 0;
}

static void add_to_place(Place *place, const ExtentsMark *mark)
{
    place->limit = MAX(place->limit, mark->limit);
    place->code_begins |= mark->kind == EXTENTS_CODE_BEGINS;
    place->data_begins |= mark->kind == EXTENTS_DATA_BEGINS;
    place->object |= mark->kind == EXTENTS_OBJECT && mark->size > 0;
    if (mark->kind == EXTENTS_FUNCTION || mark->kind == EXTENTS_LABEL) {
        place->size = MAX(place->size, mark->size);
        if (place->best == NULL || names_better(mark, place->best)) {
            place->best = mark;
        }
    }
}

static ProgramFunction *open_function(const Walk *walk, uint64_t address)
{
    if (!walk->last_is_unsized) {
        return NULL;
    }
    ProgramFunction *last = program_function(walk->program, walk->program->functions->len - 1);
    return address < last->end ? last : NULL;
}

static bool begins_function(const Walk *walk, const Place *place)
{
    if (place->best == NULL || place->size > 0) {
        return place->best != NULL;
    }
    if (place->address < walk->sized_end) {
        return false;
    }
    if (place->best->kind == EXTENTS_FUNCTION) {
        return true;
    }
    if (place->object || place->data_begins) {
        return false;
    }
    /* A label that opens a stretch of code is a routine; a linker symbol in a gap opens none. */
    bool open = open_function(walk, place->address) != NULL;
    if (place->best->local) {
        return place->code_begins && !open;
    }
    return place->code_begins || (open && walk->last_is_label) ||
           (!open && walk->program->machine != PROGRAM_MACHINE_ARM);
}

static void visit_functions(Walk *walk, const Place *place)
{
    bool begins = begins_function(walk, place);
    ProgramFunction *open = open_function(walk, place->address);
    if (open != NULL && (begins || place->object)) {
        open->end = place->address;
    }
    if (!begins) {
        return;
    }
    uint64_t room = place->limit - place->address;
    ProgramFunction function = {
        .start = place->address,
        .end = place->address + (place->size > 0 ? MIN(place->size, room) : room),
        .symbol = place->best->name,
        .name = names_demangle(walk->program, place->best->name),
        .file = place->best->file,
        .local = place->best->local,
        .veneer = names_is_veneer(place->best->name),
        .profiler = names_is_profiler(place->best->name),
    };
    g_array_append_val(walk->program->functions, function);
    walk->last_is_unsized = place->size == 0;
    walk->last_is_label = place->best->kind == EXTENTS_LABEL;
    if (place->size > 0) {
        walk->sized_end = MAX(walk->sized_end, function.end);
    }
}

static void visit_literals(GArray *literals, const Place *place)
{
    ProgramSpan *last =
        literals->len > 0 ? &g_array_index(literals, ProgramSpan, literals->len - 1) : NULL;
    bool in_data = last != NULL && place->address < last->end;
    if (in_data && (place->code_begins || (place->size > 0 && !place->data_begins))) {
        last->end = place->address;
    } else if (!in_data && place->data_begins && !place->code_begins) {
        ProgramSpan data = {place->address, place->limit, 0};
        g_array_append_val(literals, data);
    }
}

void extents_derive(Program *program, GArray *marks)
{
    sort_by_key(marks);
    const ExtentsMark *all = (const ExtentsMark *)(void *)marks->data;
    Walk walk = {.program = program};
    for (guint i = 0; i < marks->len;) {
        Place place = {.address = all[i].address};
        while (i < marks->len && all[i].address == place.address) {
            add_to_place(&place, &all[i++]);
        }
        visit_functions(&walk, &place);
        visit_literals(program->literals, &place);
    }
    program_index(program);
}
