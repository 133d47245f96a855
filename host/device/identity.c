#include "device/identity.h"

enum {
    BLOCK = 64,
    BKPT_HIGH_BYTE = 0xBE,
    /* The blocks compared amount to this part of the tables that are read. */
    PART_OF_TABLES = 4,
    FEWEST_BLOCKS = 8,
};

/* A debugger may have put breakpoints into the code. */
static bool compare(Link *link, const Program *program, uint64_t start, uint64_t end,
                    GError **error)
{
    uint32_t first = (uint32_t)start & ~3U;
    uint32_t size = ((uint32_t)end - first + 3) & ~3U;
    g_autofree uint32_t *words = g_malloc(size);
    if (!link_read(link, first, words, size, error)) {
        return false;
    }
    for (uint32_t offset = (uint32_t)start - first; first + offset + 2 <= end; offset += 2) {
        const uint8_t *expected = program_bytes(program, first + offset, 2);
        uint16_t found = (uint16_t)(words[offset / 4] >> offset % 4 * 8);
        if (expected != NULL && found != (expected[0] | expected[1] << 8) &&
            found >> 8 != BKPT_HIGH_BYTE) {
            return runtime_fail_other_build(error);
        }
    }
    return true;
}

bool identity_check_runtime(Link *link, const Program *program, const RuntimeLayout *layout,
                            GError **error)
{
    uint64_t id = program->build_id_address;
    return compare(link, program, layout->clock_address,
                   layout->clock_address + sizeof layout->clock, error) &&
           compare(link, program, layout->samples_address,
                   layout->samples_address + sizeof layout->samples, error) &&
           (!program->build_id_loaded ||
            compare(link, program, id, id + g_bytes_get_size(program->build_id), error));
}

static int heaviest_first(const void *a, const void *b)
{
    const RuntimeSlot *left = a;
    const RuntimeSlot *right = b;
    return (left->count < right->count) - (left->count > right->count);
}

static GArray *addresses_by_importance(const Program *program, const RuntimeLayout *layout,
                                       const RuntimeImage *image, uint32_t spread)
{
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(RuntimeSlot));
    for (uint32_t i = 0; i < layout->samples.slot_count; i++) {
        RuntimeSlot slot = runtime_slot(layout, image, i);
        if (slot.count != 0) {
            g_array_append_val(slots, slot);
        }
    }
    g_array_sort(slots, heaviest_first);
    uint32_t functions = program->functions->len;
    for (uint32_t i = 0; i < functions; i += MAX(1, functions / spread)) {
        RuntimeSlot slot = {.address = (uint32_t)program_function(program, i)->start};
        g_array_append_val(slots, slot);
    }
    for (uint32_t i = 0; i < functions; i++) {
        const ProgramFunction *function = program_function(program, i);
        for (uint64_t at = function->start; at < function->end; at += BLOCK - at % BLOCK) {
            g_array_append_val(slots, ((RuntimeSlot){.address = (uint32_t)at}));
        }
    }
    return slots;
}

bool identity_check_code(Link *link, const Program *program, const RuntimeLayout *layout,
                         const RuntimeImage *image, GError **error)
{
    uint32_t tables = layout->samples.size + (image->arcs != NULL ? layout->arcs.size : 0);
    int64_t bytes_left = MAX(FEWEST_BLOCKS * BLOCK, tables / PART_OF_TABLES);
    g_autoptr(GArray) slots =
        addresses_by_importance(program, layout, image, (uint32_t)bytes_left / BLOCK);
    g_autoptr(GHashTable) compared = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < slots->len && bytes_left > 0; i++) {
        uint32_t address = g_array_index(slots, RuntimeSlot, i).address;
        ProgramSpan span = program_span_at(program, address);
        uint64_t start = MAX(span.start, address - address % BLOCK);
        uint64_t end = MIN(span.end, (uint64_t)address - address % BLOCK + BLOCK);
        /* Code that is copied to RAM may not be there yet, and overlays come and go. */
        bool in_flash = fwprof_is_own_code(address, layout->samples_address);
        if (span.index == PROGRAM_NONE || !in_flash ||
            !program_is_read_only(program, start, end - start) ||
            !g_hash_table_add(compared, GUINT_TO_POINTER(start))) {
            continue;
        }
        if (!compare(link, program, start, end, error)) {
            return false;
        }
        bytes_left -= (int64_t)(end - start);
    }
    return true;
}
