#include "analysis/flat.h"

#include "analysis/hits.h"
#include "analysis/sharpen.h"
#include "model/spans.h"
#include "model/tally.h"

#include <string.h>

static FlatRow function_row(const Program *program, uint32_t index)
{
    const ProgramFunction *function = program_function(program, index);
    return (FlatRow){.start = function->start,
                     .end = function->end,
                     .name = function->name,
                     .label = function->label,
                     .file = function->file,
                     .function = index,
                     .source = PROGRAM_NONE,
                     .kind = function->profiler ? FLAT_PROFILER : FLAT_FUNCTION};
}

/* Row i is function i. */
static void append_function_rows(Flat *flat)
{
    const Program *program = flat->program;
    g_array_set_size(flat->rows, program->functions->len);
    for (guint i = 0; i < program->functions->len; i++) {
        *flat_row(flat, i) = function_row(program, i);
        flat_row(flat, i)->counted =
            flat->profile->counts_calls && program_function(program, i)->hook_return != 0;
    }
}

static void count_calls(Flat *flat)
{
    const Profile *profile = flat->profile;
    for (guint i = 0; i < profile->arcs->len; i++) {
        const ProfileArc *arc = &g_array_index(profile->arcs, ProfileArc, i);
        uint32_t callee = program_function_at(flat->program, arc->self);
        if (callee == PROGRAM_NONE) {
            flat->stray_calls = profile_add(flat->stray_calls, arc->count);
            continue;
        }
        FlatRow *row = flat_row(flat, callee);
        row->calls = profile_add(row->calls, arc->count);
        row->counted = true;
    }
    for (guint i = 0; i < profile->incomplete->len; i++) {
        uint64_t address = g_array_index(profile->incomplete, uint64_t, i);
        uint32_t callee = program_function_at(flat->program, address);
        if (callee != PROGRAM_NONE) {
            flat_row(flat, callee)->incomplete = flat_row(flat, callee)->counted = true;
        }
    }
}

static void add_to_function(Flat *flat, const Hit *hit, G_GNUC_UNUSED void *context)
{
    hits_add(flat_row(flat, hit->span.index), hit, hit->count, hit->span);
}

Flat *flat_by_sampled_function(const Program *program, const Profile *profile)
{
    Flat *flat = flat_new(program, profile, FLAT_BY_FUNCTION);
    append_function_rows(flat);
    count_calls(flat);
    flat->interrupt = hits_append_row(flat, FLAT_INTERRUPT, "<interrupt>", 0);
    flat->unknown_caller = hits_append_row(flat, FLAT_UNKNOWN_CALLER, "<unknown caller>", 0);
    if (profile_has_stacks(profile)) {
        flat->cut = hits_append_row(flat, FLAT_CUT, "<cut stack>", 0);
    }
    hits_distribute(flat, add_to_function, NULL);
    return flat;
}

Flat *flat_by_function(const Program *program, const Profile *profile)
{
    Flat *flat = flat_by_sampled_function(program, profile);
    if (profile_has_stacks(profile)) {
        sharpen_functions(flat);
    }
    return flat;
}

/* Rows that are made as hits arrive. */
typedef struct {
    bool inlines;
    GArray *keys; /* TallyKey, for each row */
    Tally tally;
    GHashTable *names; /* one pointer for each name, so that equal names make equal keys */
    /* The latest row, and the addresses around the latest hit that also belong to it. */
    uint32_t id;
    ProgramSpan extent;
} Finder;

static TallyKey own_key(const void *key)
{
    return *(const TallyKey *)key;
}

static uint64_t name_key(Finder *finder, const char *name)
{
    gpointer first = g_hash_table_lookup(finder->names, name);
    if (first == NULL) {
        g_hash_table_add(finder->names, first = (gpointer)name);
    }
    return (uintptr_t)first;
}

static void narrow(ProgramSpan *extent, ProgramSpan to)
{
    extent->start = MAX(extent->start, to.start);
    extent->end = MIN(extent->end, to.end);
}

static void describe_line(const Program *program, uint64_t address, FlatRow *row,
                          ProgramSpan *extent)
{
    ProgramSpan span = program_line_at(program, address);
    narrow(extent, span);
    if (span.index != PROGRAM_NONE) {
        const ProgramLine *line = &g_array_index(program->lines, ProgramLine, span.index);
        row->source = line->source;
        row->line = line->line;
        row->file = program_source(program, line->source)->name;
    }
}

static void describe_inline(const Program *program, uint64_t address, FlatRow *row,
                            ProgramSpan *extent)
{
    ProgramSpan span = spans_at(program->inline_spans, address);
    narrow(extent, span);
    if (span.index != PROGRAM_NONE && row->kind == FLAT_FUNCTION) {
        row->name = row->label = g_array_index(program->inlines, ProgramInline, span.index).name;
        row->kind = FLAT_INLINED;
    }
}

static void describe_file(FlatRow *row)
{
    const char *name = row->file != NULL ? row->file : "<no source file>";
    if (row->kind == FLAT_PROFILER) {
        *row = (FlatRow){.kind = FLAT_PROFILER, .source = PROGRAM_NONE};
        name = "libfwprof";
    } else {
        row->kind = FLAT_FUNCTION;
    }
    row->name = row->label = name;
    row->function = PROGRAM_NONE;
    row->line = 0;
}

/* What makes two addresses share a row. */
static TallyKey key_of(Finder *finder, FlatGrain grain, const FlatRow *row)
{
    bool by_name = row->kind == FLAT_INLINED || grain == FLAT_BY_FILE;
    uint64_t owner = by_name ? name_key(finder, row->name) : row->function;
    uint64_t line = grain == FLAT_BY_FUNCTION ? 0 : row->line;
    uint64_t place = grain == FLAT_BY_ADDRESS ? row->start : (uint64_t)row->source << 32 | line;
    return (TallyKey){{owner, place, row->kind}};
}

static void find_row(Flat *flat, Finder *finder, const Hit *hit, uint64_t address)
{
    FlatRow row = function_row(flat->program, hit->span.index);
    finder->extent = hit->span;
    if (finder->inlines) {
        describe_inline(flat->program, address, &row, &finder->extent);
    }
    if (flat->grain == FLAT_BY_FUNCTION && row.kind != FLAT_INLINED) {
        finder->id = hit->span.index;
        return;
    }
    describe_line(flat->program, address, &row, &finder->extent);
    if (flat->grain == FLAT_BY_ADDRESS) {
        finder->extent = (ProgramSpan){hit->start, hit->end, 0};
    } else if (flat->grain == FLAT_BY_FILE) {
        describe_file(&row);
    } else if (flat->grain == FLAT_BY_FUNCTION) {
        row.line = 0;
    }
    row.start = finder->extent.start;
    row.end = finder->extent.end;
    TallyKey key = key_of(finder, flat->grain, &row);
    guint index = tally_find(&finder->tally, finder->keys, own_key, key);
    finder->id = flat->rows->len - finder->keys->len + index;
    if (index == finder->keys->len) {
        g_array_append_val(finder->keys, key);
        g_array_append_val(flat->rows, row);
    }
}

static void add_to_finer_rows(Flat *flat, const Hit *hit, void *context)
{
    Finder *finder = context;
    for (uint64_t at = hit->start; at < hit->end; at = finder->extent.end) {
        if (at < finder->extent.start || at >= finder->extent.end ||
            flat->grain == FLAT_BY_ADDRESS) {
            find_row(flat, finder, hit, at);
        }
        double bytes = (double)(MIN(hit->end, finder->extent.end) - at);
        double part = hit->count * bytes / (double)(hit->end - hit->start);
        hits_add(flat_row(flat, finder->id), hit, part, finder->extent);
    }
}

/* Files of one name are told apart by their paths. */
static void label_files(Flat *flat)
{
    g_autoptr(GHashTable) first_of = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < flat->rows->len; id++) {
        FlatRow *row = flat_row(flat, id);
        if (row->source == PROGRAM_NONE) {
            continue;
        }
        FlatRow *first = g_hash_table_lookup(first_of, row->name);
        if (first == NULL) {
            g_hash_table_insert(first_of, (gpointer)row->name, row);
        } else {
            first->label = program_source(flat->program, first->source)->path;
            row->label = program_source(flat->program, row->source)->path;
        }
    }
}

Flat *flat_by(const Program *program, const Profile *profile, FlatGrain grain, bool inlines)
{
    Flat *flat = flat_new(program, profile, grain);
    if (grain == FLAT_BY_FUNCTION) {
        append_function_rows(flat);
        count_calls(flat);
    }
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(TallyKey));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Finder finder = {.inlines = inlines, .keys = keys, .names = names};
    hits_distribute(flat, add_to_finer_rows, &finder);
    tally_clear(&finder.tally);
    if (grain == FLAT_BY_FILE) {
        label_files(flat);
    }
    return flat;
}
