#include "unwind/patch.h"

#include "model/error.h"
#include "unwind/flow.h"
#include "unwind/table.h"

#include <string.h>

#define ADVICE_STEP 256

static const ProgramSymbol *find_array(const Program *program, GError **error)
{
    const ProgramSymbol *array = program_symbol(program, FWPROF_UNWIND_SYMBOL);
    if (program->machine != PROGRAM_MACHINE_ARM || program->big_endian) {
        model_fail(error, "%s is not for a little-endian Cortex-M; give the firmware's ELF file",
                   program->path);
    } else if (array == NULL) {
        model_fail(error,
                   "%s has no unwind table; add FWPROF_UNWIND_FLASH(4096); to one of its source "
                   "files, and link again",
                   program->path);
    } else if (program_bytes(program, array->address, array->size) == NULL) {
        model_fail(error, "%s does not hold its code and tables; give the linker's own output",
                   program->path);
    } else {
        return array;
    }
    return NULL;
}

static void survey(Patch *patch, const Body *body)
{
    PatchGap gap = {body->function, 0, 0};
    for (uint32_t address = (uint32_t)body->start; address < body->end; address += 2) {
        const Halfword *halfword = body_halfword(body, address);
        gap.instructions += halfword_may_run(halfword) && rule_equal(halfword->rule, RULE_UNKNOWN);
        gap.calls += halfword->call && rule_equal(halfword->call_rule, RULE_UNKNOWN);
    }
    if (gap.instructions > 0 || gap.calls > 0) {
        g_array_append_val(patch->gaps, gap);
    }
    patch->code_size += body->end - (uint32_t)body->start;
}

static GBytes *file_with(const Program *program, const ProgramSymbol *array,
                         const GByteArray *table)
{
    gsize size = 0;
    const uint8_t *original = g_bytes_get_data(program->storage, &size);
    uint8_t *copy = g_memdup2(original, size);
    uint8_t *place = copy + (program_bytes(program, array->address, array->size) - original);
    memset(place, 0, array->size);
    memcpy(place, table->data, table->len);
    return g_bytes_new_take(copy, size);
}

static bool fill(Patch *patch, const Code *code, const ProgramSymbol *array, GError **error)
{
    const char *path = code->program->path;
    g_autoptr(Rows) rows = rows_new(code);
    if (rows->count > FWPROF_FUNCTION_ID_LIMIT) {
        return model_fail(error, "%s needs %u rows and a table holds %u; link with --gc-sections",
                          path, rows->count, FWPROF_FUNCTION_ID_LIMIT);
    }
    if (patch->ram->len == 0) {
        return model_fail(error, "%s does not say where its RAM is; give --ram START-END", path);
    }
    patch->room = (uint32_t)array->size;
    for (unsigned bits = TABLE_MOST_PAGE_BITS; bits >= TABLE_LEAST_PAGE_BITS; bits--) {
        g_autoptr(GByteArray) table =
            table_encode(code, rows, patch->ram, (uint32_t)array->address, bits);
        patch->size = bits == TABLE_MOST_PAGE_BITS ? table->len : patch->size;
        if (table->len <= patch->room) {
            g_bytes_unref(patch->file);
            patch->file = file_with(code->program, array, table);
        }
    }
    if (patch->size > patch->room) {
        /* With some to spare, because a larger array may move code and so change the table. */
        uint32_t advice =
            (patch->size + patch->size / 32) / ADVICE_STEP * ADVICE_STEP + ADVICE_STEP;
        return model_fail(error,
                          "%s needs %u bytes for its unwind table and has %u; write "
                          "FWPROF_UNWIND_FLASH(%u), and link again",
                          path, patch->size, patch->room, advice);
    }
    return true;
}

Patch *patch_new(const Program *program, GArray *ram, GError **error)
{
    const ProgramSymbol *array = find_array(program, error);
    if (array == NULL) {
        return NULL;
    }
    g_autoptr(Code) code = code_new(program);
    flow_find_rules(code);
    Patch *patch = g_new0(Patch, 1);
    patch->verdict = debug_frame_check(code);
    patch->ram = ram->len > 0 ? g_array_ref(ram) : memory_find_ram(code);
    patch->gaps = g_array_new(FALSE, FALSE, sizeof(PatchGap));
    for (guint i = 0; i < code->bodies->len; i++) {
        survey(patch, code_body(code, i));
    }
    if (!fill(patch, code, array, error)) {
        patch_free(patch);
        return NULL;
    }
    return patch;
}

void patch_free(Patch *patch)
{
    g_bytes_unref(patch->file);
    g_array_unref(patch->ram);
    g_array_unref(patch->gaps);
    g_free(patch);
}
