#include "model/program.h"

#include "model/sort.h"
#include "model/spans.h"

#include <inttypes.h>
#include <string.h>

struct ProgramGuides {
    SortGuide spans;
    SortGuide calls;
    SortGuide lines;
};

Program *program_new(GBytes *storage)
{
    Program *program = g_new0(Program, 1);
    program->functions = g_array_new(FALSE, FALSE, sizeof(ProgramFunction));
    program->spans = g_array_new(FALSE, FALSE, sizeof(ProgramSpan));
    program->regions = g_array_new(FALSE, FALSE, sizeof(ProgramRegion));
    program->literals = g_array_new(FALSE, FALSE, sizeof(ProgramSpan));
    program->symbols = g_array_new(FALSE, FALSE, sizeof(ProgramSymbol));
    program->calls = g_array_new(FALSE, FALSE, sizeof(ProgramCall));
    program->lines = g_array_new(FALSE, FALSE, sizeof(ProgramLine));
    program->sources = g_array_new(FALSE, FALSE, sizeof(ProgramSource));
    program->inlines = g_array_new(FALSE, FALSE, sizeof(ProgramInline));
    program->inline_spans = g_array_new(FALSE, FALSE, sizeof(ProgramSpan));
    program->walked = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    program->guides = g_new0(struct ProgramGuides, 1);
    program->strings = g_string_chunk_new(4096);
    program->storage = storage != NULL ? g_bytes_ref(storage) : NULL;
    return program;
}

void program_free(Program *program)
{
    g_array_unref(program->functions);
    g_array_unref(program->spans);
    g_array_unref(program->regions);
    g_array_unref(program->literals);
    g_array_unref(program->symbols);
    g_array_unref(program->calls);
    g_array_unref(program->lines);
    g_array_unref(program->sources);
    g_array_unref(program->inlines);
    g_array_unref(program->inline_spans);
    g_array_unref(program->walked);
    sort_guide_clear(&program->guides->spans);
    sort_guide_clear(&program->guides->calls);
    sort_guide_clear(&program->guides->lines);
    g_free(program->guides);
    g_string_chunk_free(program->strings);
    g_bytes_unref(program->storage);
    g_bytes_unref(program->build_id);
    g_free(program);
}

static bool is_index_or_none(uint32_t index, guint length)
{
    return index == PROGRAM_NONE || index < length;
}

bool program_is_valid(const Program *program)
{
    bool valid = program->word_size == 4 || program->word_size == 8;
    for (guint i = 0; i < program->calls->len; i++) {
        uint32_t callee = g_array_index(program->calls, ProgramCall, i).callee;
        valid &= is_index_or_none(callee, program->functions->len);
    }
    for (guint i = 0; i < program->lines->len; i++) {
        uint32_t source = g_array_index(program->lines, ProgramLine, i).source;
        valid &= is_index_or_none(source, program->sources->len);
    }
    for (guint i = 0; i < program->inlines->len; i++) {
        const ProgramInline *copy = &g_array_index(program->inlines, ProgramInline, i);
        valid &= is_index_or_none(copy->parent, i) &&
                 is_index_or_none(copy->call_source, program->sources->len);
    }
    for (guint i = 0; i < program->inline_spans->len; i++) {
        valid &= g_array_index(program->inline_spans, ProgramSpan, i).index < program->inlines->len;
    }
    return valid;
}

/* Only a static function is told apart by its file, which is known without debug information. */
static void qualify_label(Program *program, ProgramFunction *function, bool by_address)
{
    const char *file = function->local ? function->file : NULL;
    g_autofree char *label = NULL;
    if (by_address) {
        label = g_strdup_printf("%s (%s%s0x%" PRIx64 ")", function->name, file != NULL ? file : "",
                                file != NULL ? ", " : "", function->start);
    } else if (file != NULL) {
        label = g_strdup_printf("%s (%s)", function->name, file);
    }
    if (label != NULL) {
        function->label = g_string_chunk_insert(program->strings, label);
    }
}

/* Qualifies the labels that functions share, and returns whether there were any. */
static bool separate_labels(Program *program, bool by_address)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < program->functions->len; i++) {
        gpointer label = (gpointer)program_function(program, i)->label;
        if (!g_hash_table_add(owners, label)) {
            g_hash_table_add(shared, label);
        }
    }
    bool any = g_hash_table_size(shared) > 0;
    for (guint i = 0; any && i < program->functions->len; i++) {
        ProgramFunction *function = program_function(program, i);
        if (g_hash_table_contains(shared, function->label)) {
            qualify_label(program, function, by_address);
        }
    }
    return any;
}

void program_index(Program *program)
{
    guint count = program->functions->len;
    g_autoptr(GArray) extents = g_array_sized_new(FALSE, FALSE, sizeof(ProgramSpan), count);
    g_array_set_size(extents, count);
    for (guint i = 0; i < count; i++) {
        ProgramFunction *function = program_function(program, i);
        function->label = function->name;
        g_array_index(extents, ProgramSpan, i) = (ProgramSpan){function->start, function->end, i};
    }
    g_array_set_size(program->spans, 0);
    spans_flatten(extents, program->spans);
    if (separate_labels(program, false)) {
        separate_labels(program, true);
    }
}

ProgramSpan program_span_at(const Program *program, uint64_t address)
{
    guint before = sort_count_guided(program->spans, &program->guides->spans, address);
    return spans_after(program->spans, before, address);
}

uint32_t program_function_at(const Program *program, uint64_t address)
{
    return program_span_at(program, address).index;
}

const ProgramSymbol *program_symbol(const Program *program, const char *name)
{
    const ProgramSymbol *found = NULL;
    for (guint i = 0; i < program->symbols->len; i++) {
        const ProgramSymbol *symbol = &g_array_index(program->symbols, ProgramSymbol, i);
        if ((found == NULL || !symbol->local) && strcmp(symbol->name, name) == 0) {
            found = symbol;
        }
    }
    return found;
}

static const ProgramRegion *region_at(const Program *program, uint64_t address)
{
    guint before = sort_count_up_to(program->regions, address);
    if (before == 0) {
        return NULL;
    }
    const ProgramRegion *region = &g_array_index(program->regions, ProgramRegion, before - 1);
    return address < region->end ? region : NULL;
}

const uint8_t *program_bytes(const Program *program, uint64_t address, uint64_t size)
{
    const ProgramRegion *region = region_at(program, address);
    if (region == NULL || size > region->end - address) {
        return NULL;
    }
    return region->bytes + (address - region->start);
}

/* Walks the regions under a range, copying them if there is a buffer. */
static bool cover(const Program *program, uint64_t address, uint64_t size, bool read_only,
                  uint8_t *buffer)
{
    for (uint64_t done = 0; done < size;) {
        const ProgramRegion *region = region_at(program, address + done);
        if (region == NULL || (read_only && region->writable)) {
            return false;
        }
        uint64_t length = MIN(size - done, region->end - (address + done));
        if (buffer != NULL) {
            memcpy(buffer + done, region->bytes + (address + done - region->start), length);
        }
        done += length;
    }
    return true;
}

bool program_read(const Program *program, uint64_t address, uint64_t size, void *buffer)
{
    return cover(program, address, size, false, buffer);
}

bool program_is_read_only(const Program *program, uint64_t address, uint64_t size)
{
    return cover(program, address, size, true, NULL);
}

ProgramSpan program_line_at(const Program *program, uint64_t address)
{
    const ProgramLine *lines = (const ProgramLine *)(void *)program->lines->data;
    guint before = sort_count_guided(program->lines, &program->guides->lines, address);
    bool known = before > 0 && lines[before - 1].source != PROGRAM_NONE;
    return (ProgramSpan){.start = before > 0 ? lines[before - 1].address : 0,
                         .end = before < program->lines->len ? lines[before].address : UINT64_MAX,
                         .index = known ? before - 1 : PROGRAM_NONE};
}

ProgramLine program_place(const Program *program, uint64_t address)
{
    uint32_t index = program_line_at(program, address).index;
    if (index == PROGRAM_NONE) {
        return (ProgramLine){address, PROGRAM_NONE, 0};
    }
    const ProgramLine *line = &g_array_index(program->lines, ProgramLine, index);
    return (ProgramLine){address, line->source, line->line};
}

const ProgramCall *program_call_at(const Program *program, uint64_t address)
{
    guint before = sort_count_guided(program->calls, &program->guides->calls, address);
    if (before == 0) {
        return NULL;
    }
    const ProgramCall *call = &g_array_index(program->calls, ProgramCall, before - 1);
    return address - call->address < call->size ? call : NULL;
}

guint program_first_call(const Program *program, uint64_t address)
{
    return address > 0 ? sort_count_guided(program->calls, &program->guides->calls, address - 1)
                       : 0;
}

bool program_has_hooks(const Program *program)
{
    for (guint i = 0; i < program->functions->len; i++) {
        if (program_function(program, i)->hook_return != 0) {
            return true;
        }
    }
    return false;
}

const char *program_identity(Program *program)
{
    if (program->identity == NULL) {
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
        for (guint i = 0; i < program->regions->len; i++) {
            const ProgramRegion *region = &g_array_index(program->regions, ProgramRegion, i);
            uint64_t place[] = {GUINT64_TO_LE(region->start), GUINT64_TO_LE(region->end)};
            g_checksum_update(checksum, (const guchar *)place, sizeof place);
            g_checksum_update(checksum, region->bytes, (gssize)(region->end - region->start));
        }
        program->identity =
            g_string_chunk_insert(program->strings, g_checksum_get_string(checksum));
    }
    return program->identity;
}

const char *program_file_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at != '\0'; at++) {
        if (*at == '/' || *at == '\\') {
            name = at + 1;
        }
    }
    return name;
}
