#include "symbols/line_program.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib/gstdio.h>
#include <libdwarf/dwarf.h>

#define LENGTH_OF_DWARF64 0xFFFFFFFFU

enum {
    /* The version, and the sizes of an address and a segment. */
    BYTES_BEFORE_HEADER_LENGTH = 4,
    /* The least instruction length, operations an instruction, is_stmt, line base and range. */
    BYTES_BEFORE_OPCODE_BASE = 5,
};

/* Reads as zeros past its end. */
typedef struct {
    const uint8_t *bytes;
    uint64_t at;
    uint64_t end;
    bool big_endian;
} Cursor;

static uint8_t take_byte(Cursor *cursor)
{
    return cursor->at < cursor->end ? cursor->bytes[cursor->at++] : 0;
}

static uint64_t take_fixed(Cursor *cursor, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++) {
        value |= (uint64_t)take_byte(cursor) << 8 * (cursor->big_endian ? size - 1 - i : i);
    }
    return value;
}

static uint64_t take_leb128(Cursor *cursor)
{
    uint64_t value = 0;
    uint8_t byte = 0x80;
    for (uint64_t shift = 0; byte >= 0x80; shift += 7) {
        byte = take_byte(cursor);
        value |= shift < 64 ? (uint64_t)(byte & 0x7F) << shift : 0;
    }
    return value;
}

static uint64_t position_after(const Cursor *cursor, uint64_t length)
{
    return cursor->at + MIN(length, cursor->end - cursor->at);
}

static GBytes *copy_section(Elf *elf)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == NULL ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".debug_line") != 0) {
            continue;
        }
        bool readable = (header.sh_flags & SHF_COMPRESSED) == 0 || elf_compress(section, 0, 0) >= 0;
        const Elf_Data *data = readable ? elf_getdata(section, NULL) : NULL;
        if (data != NULL && data->d_buf != NULL) {
            return g_bytes_new(data->d_buf, data->d_size);
        }
    }
    return g_bytes_new(NULL, 0);
}

/* Not from a read-only mapping: to uncompress a section, libelf writes to its header. */
GBytes *line_program_section(const Program *program)
{
    int file = g_open(program->path, O_RDONLY, 0);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    GBytes *bytes = copy_section(elf);
    elf_end(elf);
    if (file >= 0) {
        g_close(file, NULL);
    }
    return bytes;
}

static void run_opcodes(Cursor *cursor, Cursor operand_counts, GByteArray *rows)
{
    uint8_t first_special = take_byte(&operand_counts);
    uint8_t by_default = 1;
    while (cursor->at < cursor->end) {
        uint8_t opcode = take_byte(cursor);
        if (opcode == 0) {
            uint64_t length = take_leb128(cursor);
            uint64_t next = position_after(cursor, length);
            if (take_byte(cursor) == DW_LNE_end_sequence) {
                g_byte_array_append(rows, &by_default, 1);
                by_default = 1;
            }
            cursor->at = next;
        } else if (opcode >= first_special || opcode == DW_LNS_copy) {
            g_byte_array_append(rows, &by_default, 1);
        } else if (opcode == DW_LNS_fixed_advance_pc) {
            take_fixed(cursor, 2);
        } else {
            by_default = by_default && opcode != DW_LNS_set_file;
            Cursor count = operand_counts;
            count.at += opcode - 1U;
            for (uint8_t left = take_byte(&count); left > 0; left--) {
                take_leb128(cursor);
            }
        }
    }
}

GByteArray *line_program_default_rows(const Program *program, GBytes *section, uint64_t offset)
{
    gsize size = 0;
    const uint8_t *bytes = g_bytes_get_data(section, &size);
    Cursor cursor = {bytes, MIN(offset, size), size, program->big_endian};
    uint64_t length = take_fixed(&cursor, 4);
    bool wide = length == LENGTH_OF_DWARF64;
    length = wide ? take_fixed(&cursor, 8) : length;
    cursor.end = position_after(&cursor, length);
    cursor.at = position_after(&cursor, BYTES_BEFORE_HEADER_LENGTH);
    uint64_t header_length = take_fixed(&cursor, wide ? 8 : 4);
    Cursor operand_counts = cursor;
    operand_counts.at = position_after(&cursor, BYTES_BEFORE_OPCODE_BASE);
    cursor.at = position_after(&cursor, header_length);
    GByteArray *rows = g_byte_array_new();
    run_opcodes(&cursor, operand_counts, rows);
    return rows;
}
