#include "machine/elf_file.h"

#include "model/error.h"

#include <gelf.h>

struct ElfFile {
    char *bytes;
    gsize size;
    Elf *elf;
};

static bool is_whole_arm_program(const ElfFile *file)
{
    GElf_Ehdr header;
    if (gelf_getehdr(file->elf, &header) == NULL || header.e_machine != EM_ARM) {
        return false;
    }
    for (int i = 0; i < header.e_phnum; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(file->elf, i, &segment) == NULL ||
            (segment.p_filesz > 0 && segment.p_offset + segment.p_filesz > file->size)) {
            return false;
        }
    }
    return header.e_phnum > 0;
}

ElfFile *elf_file_open(const char *path, GError **error)
{
    g_autoptr(ElfFile) file = g_new0(ElfFile, 1);
    if (!g_file_get_contents(path, &file->bytes, &file->size, error)) {
        return NULL;
    }
    elf_version(EV_CURRENT);
    file->elf = elf_memory(file->bytes, file->size);
    if (!is_whole_arm_program(file)) {
        model_fail(error, "%s is not a linked Arm ELF file", path);
        return NULL;
    }
    return g_steal_pointer(&file);
}

GArray *elf_file_segments(const ElfFile *file)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(ElfSegment));
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header) != NULL; i++) {
        if (header.p_type == PT_LOAD && header.p_filesz > 0) {
            const uint8_t *bytes = (const uint8_t *)file->bytes + header.p_offset;
            ElfSegment segment = {(uint32_t)header.p_paddr, bytes, header.p_filesz};
            g_array_append_val(segments, segment);
        }
    }
    return segments;
}

static void add_symbols(GArray *symbols, Elf *elf, Elf_Data *table, size_t names)
{
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry) != NULL; i++) {
        bool is_function = GELF_ST_TYPE(entry.st_info) == STT_FUNC;
        ElfSymbol symbol = {
            .name = elf_strptr(elf, names, entry.st_name),
            .address = (uint32_t)entry.st_value & (is_function ? ~1U : ~0U),
            .size = (uint32_t)entry.st_size,
            .is_function = is_function,
        };
        if (symbol.name != NULL && entry.st_shndx != SHN_UNDEF) {
            g_array_append_val(symbols, symbol);
        }
    }
}

GArray *elf_file_symbols(const ElfFile *file)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(ElfSymbol));
    for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section != NULL;
         section = elf_nextscn(file->elf, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) != NULL && header.sh_type == SHT_SYMTAB) {
            add_symbols(symbols, file->elf, elf_getdata(section, NULL), header.sh_link);
        }
    }
    return symbols;
}

void elf_file_free(ElfFile *file)
{
    elf_end(file->elf);
    g_free(file->bytes);
    g_free(file);
}
