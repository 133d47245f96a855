#include "unwind/unwind.h"

#include "unwind/table.h"

/* A field of the table, or 0 if the file does not have it. */
static uint32_t field(const Program *program, uint64_t address, size_t width)
{
    uint32_t value = 0;
    return program_read(program, address, width, &value) ? GUINT32_FROM_LE(value) : 0;
}

enum fwprof_unwind_status unwind_status(const Program *program)
{
    const ProgramSymbol *array = program_symbol(program, FWPROF_UNWIND_SYMBOL);
    if (array == NULL) {
        return FWPROF_UNWIND_ABSENT;
    }
    uint64_t table = array->address;
    if (field(program, table + TABLE_FIELD(magic), 4) != FWPROF_UNWIND_MAGIC) {
        return FWPROF_UNWIND_UNPATCHED;
    }
    uint32_t size = field(program, table + TABLE_FIELD(size), 4);
    const uint8_t *bytes = program_bytes(program, table, size);
    bool fits = bytes != NULL && size >= sizeof(struct fwprof_unwind_header) &&
                field(program, table + TABLE_FIELD(address), 4) == table &&
                field(program, table + TABLE_FIELD(host_digest), 4) ==
                    table_host_digest(program, bytes, size);
    return fits ? FWPROF_UNWIND_GOOD : FWPROF_UNWIND_STALE;
}

static void add_region(GArray *functions, const Program *program, uint64_t table, size_t index)
{
    uint64_t starts = field(program, table + TABLE_REGION(index, row_starts), 4);
    uint64_t last_rows = field(program, table + TABLE_REGION(index, last_rows), 4);
    uint64_t last_page = (field(program, table + TABLE_REGION(index, size), 4) - 1) >>
                         field(program, table + TABLE_REGION(index, page_bits), 4) % 32;
    uint32_t last_row = field(program, last_rows + 2 * last_page, 2);
    uint32_t address = field(program, table + TABLE_REGION(index, start), 4);
    while (functions->len <= last_row) {
        address += (field(program, starts + 2 * (uint64_t)functions->len, 2) - address) & 0xFFFF;
        uint32_t function = program_function_at(program, address & ~1U);
        g_array_append_val(functions, function);
    }
}

GArray *unwind_functions(const Program *program)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (unwind_status(program) == FWPROF_UNWIND_GOOD) {
        uint64_t table = program_symbol(program, FWPROF_UNWIND_SYMBOL)->address;
        for (size_t i = 0; field(program, table + TABLE_REGION(i, size), 4) != 0; i++) {
            add_region(functions, program, table, i);
        }
    }
    return functions;
}
