#include "unwind/table.h"

#include "unwind/memory.h"

typedef struct {
    GByteArray *bytes;
    uint32_t address;
    unsigned page_bits;
} Table;

static uint32_t digest_bytes(uint32_t digest, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        for (size_t i = 0; i < MIN(4, size - at); i++) {
            word |= (uint32_t)bytes[at + i] << 8 * i;
        }
        digest = fwprof_digest(digest, word);
    }
    return digest;
}

uint32_t table_host_digest(const Program *program, const uint8_t *table, size_t size)
{
    uint32_t digest = digest_bytes(0, table + TABLE_FIELD(size), size - TABLE_FIELD(size));
    for (guint i = 0; i < program->spans->len; i++) {
        ProgramSpan span = g_array_index(program->spans, ProgramSpan, i);
        const uint8_t *bytes = program_bytes(program, span.start, span.end - span.start);
        if (bytes != NULL) {
            digest = fwprof_digest(digest, (uint32_t)span.start);
            digest = digest_bytes(digest, bytes, span.end - span.start);
        }
    }
    return digest;
}

static void set(Table *table, size_t offset, uint32_t value, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        table->bytes->data[offset + i] = (uint8_t)(value >> 8 * i);
    }
}

static void append(Table *table, uint32_t value, guint width)
{
    g_byte_array_set_size(table->bytes, table->bytes->len + width);
    set(table, table->bytes->len - width, value, width);
}

/* Makes the pointer at `offset` lead to what is appended next. */
static void point_here(Table *table, size_t offset)
{
    set(table, offset, table->address + table->bytes->len, 4);
}

static void append_ranges(Table *table, const GArray *ranges)
{
    for (guint i = 0; i < ranges->len; i++) {
        append(table, (uint32_t)g_array_index(ranges, MemoryRange, i).start, 4);
        append(table, g_array_index(ranges, MemoryRange, i).end, 4);
    }
    append(table, 0, 4);
    append(table, 0, 4);
}

static RowsRegion *region_at(const Rows *rows, guint index)
{
    return &g_array_index(rows->regions, RowsRegion, index);
}

static void append_rules(Table *table, const Rows *rows)
{
    for (guint i = 0; i < rows->regions->len; i++) {
        uint32_t first = table->bytes->len + region_at(rows, i)->first_rule * (guint)sizeof(Rule);
        set(table, TABLE_REGION(i, rules), table->address + first, 4);
    }
    for (guint i = 0; i < rows->rules->len; i++) {
        Rule rule = g_array_index(rows->rules, Rule, i);
        append(table, rule.size, 2);
        append(table, (uint8_t)rule.return_at, 1);
        append(table, (uint8_t)rule.r7_at, 1);
    }
}

static uint32_t page_count(const RowsRegion *region, unsigned bits)
{
    return ((region->end - region->start - 1) >> bits) + 1;
}

static void append_last_rows(Table *table, const RowsRegion *region, guint first_row)
{
    guint count = 0;
    for (uint32_t page = 1; page <= page_count(region, table->page_bits); page++) {
        while (count < region->rows->len &&
               g_array_index(region->rows, Row, count).address - region->start <
                   page << table->page_bits) {
            count++;
        }
        append(table, first_row + count - 1, 2);
    }
}

static void append_overrides(Table *table, const RowsRegion *region)
{
    const Override *overrides = (const Override *)(void *)region->overrides->data;
    uint32_t pages = page_count(region, FWPROF_OVERRIDE_PAGE_BITS);
    guint count = 0;
    for (uint32_t page = 0; page <= pages; page++) {
        while (count < region->overrides->len &&
               overrides[count].address - region->start < page << FWPROF_OVERRIDE_PAGE_BITS) {
            count++;
        }
        append(table, pages + 1 + count, 2);
    }
    for (guint i = 0; i < region->overrides->len; i++) {
        append(table, overrides[i].rule, 1);
        append(table, (overrides[i].address - region->start) / 2, 1);
    }
}

static void append_regions(Table *table, const Rows *rows)
{
    guint first_row = 0;
    for (guint i = 0; i < rows->regions->len; i++) {
        const RowsRegion *region = region_at(rows, i);
        set(table, TABLE_REGION(i, start), region->start | 1, 4);
        set(table, TABLE_REGION(i, size), region->end - region->start, 4);
        set(table, TABLE_REGION(i, page_bits), table->page_bits, 4);
        point_here(table, TABLE_REGION(i, last_rows));
        append_last_rows(table, region, first_row);
        point_here(table, TABLE_REGION(i, overrides));
        append_overrides(table, region);
        first_row += region->rows->len;
    }
}

static void append_rows(Table *table, const Rows *rows)
{
    g_autoptr(GByteArray) numbers = g_byte_array_new();
    uint32_t starts = table->address + table->bytes->len;
    for (guint i = 0; i < rows->regions->len; i++) {
        set(table, TABLE_REGION(i, row_starts), starts, 4);
        set(table, TABLE_REGION(i, row_rules), starts + 2 * rows->count, 4);
        for (guint j = 0; j < region_at(rows, i)->rows->len; j++) {
            const Row *row = &g_array_index(region_at(rows, i)->rows, Row, j);
            append(table, row->address, 2);
            g_byte_array_append(numbers, &row->rule, 1);
        }
    }
    g_byte_array_append(table->bytes, numbers->data, numbers->len);
    append(table, 0, (0 - table->bytes->len) % 4);
}

/* The target's digest takes in the rest of the table, as the last of the `checked` ranges. */
static void seal(Table *table, const Code *code)
{
    g_autoptr(GArray) checked = memory_find_stored_code(code, table->address);
    uint32_t digest = 0;
    for (guint i = 0; i < checked->len; i++) {
        const MemoryRange *range = &g_array_index(checked, MemoryRange, i);
        size_t length = range->end - range->start;
        digest = digest_bytes(digest, program_bytes(code->program, range->source, length), length);
    }
    uint32_t size = table->bytes->len + (checked->len + 2) * (guint)sizeof(struct fwprof_range);
    MemoryRange rest = {table->address + TABLE_FIELD(checked), table->address + size, 0};
    g_array_append_val(checked, rest);
    point_here(table, TABLE_FIELD(checked));
    append_ranges(table, checked);

    const uint8_t *bytes = table->bytes->data;
    set(table, TABLE_FIELD(magic), FWPROF_UNWIND_MAGIC, 4);
    set(table, TABLE_FIELD(address), table->address, 4);
    set(table, TABLE_FIELD(size), size, 4);
    set(table, TABLE_FIELD(host_digest), table_host_digest(code->program, bytes, size), 4);
    digest = digest_bytes(digest, bytes + TABLE_FIELD(checked), size - TABLE_FIELD(checked));
    set(table, TABLE_FIELD(digest), digest, 4);
}

GByteArray *table_encode(const Code *code, const Rows *rows, const GArray *ram, uint32_t address,
                         unsigned page_bits)
{
    Table table = {g_byte_array_new(), address, page_bits};
    /* The header, the regions, and as much of one more as says that it has no size. */
    while (table.bytes->len < TABLE_REGION(rows->regions->len, last_rows)) {
        append(&table, 0, 4);
    }
    point_here(&table, TABLE_FIELD(ram));
    append_ranges(&table, ram);
    append_rules(&table, rows);
    append_regions(&table, rows);
    append_rows(&table, rows);
    seal(&table, code);
    return table.bytes;
}
