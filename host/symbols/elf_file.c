#include "symbols/elf_file.h"

#include "model/error.h"
#include "model/file.h"
#include "model/sort.h"
#include "symbols/extents.h"
#include "symbols/source.h"

#include <gelf.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    Program *program;
    Elf *elf;
    GArray *sections; /* GElf_Shdr, by index */
    GArray *marks;    /* ExtentsMark */
    const char *file; /* the source file of the local symbols being read */
} Reader;

static const GElf_Shdr *section_at(const Reader *reader, size_t index)
{
    return index < reader->sections->len ? &g_array_index(reader->sections, GElf_Shdr, index)
                                         : NULL;
}

/* NULL if the file is too short for it. */
static const char *contents(const Reader *reader, const GElf_Shdr *section)
{
    return g_bytes_get_region(reader->program->storage, 1, section->sh_offset, section->sh_size);
}

static void read_build_id(Program *program, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Nhdr note;
    size_t name = 0;
    size_t id = 0;
    for (size_t at = 0; data != NULL && (at = gelf_getnote(data, at, &note, &name, &id)) != 0;) {
        const char *bytes = data->d_buf;
        if (program->build_id == NULL && note.n_type == NT_GNU_BUILD_ID &&
            note.n_namesz == sizeof "GNU" && memcmp(bytes + name, "GNU", sizeof "GNU") == 0) {
            program->build_id = g_bytes_new(bytes + id, note.n_descsz);
            program->build_id_loaded = (header->sh_flags & SHF_ALLOC) != 0;
            program->build_id_address = header->sh_addr + id;
        }
    }
}

static bool read_sections(Reader *reader)
{
    size_t count = 0;
    if (elf_getshdrnum(reader->elf, &count) != 0) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        Elf_Scn *section = elf_getscn(reader->elf, i);
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == NULL) {
            return false;
        }
        g_array_append_val(reader->sections, header);
        if (header.sh_type == SHT_NOTE) {
            read_build_id(reader->program, section, &header);
        }
        if (header.sh_flags & SHF_ALLOC && header.sh_type != SHT_NOBITS && header.sh_size > 0) {
            ProgramRegion region = {header.sh_addr, header.sh_addr + header.sh_size,
                                    (const uint8_t *)contents(reader, &header),
                                    (header.sh_flags & SHF_WRITE) != 0};
            if (region.bytes == NULL || region.end < region.start) {
                return false;
            }
            g_array_append_val(reader->program->regions, region);
        }
    }
    sort_by_key(reader->program->regions);
    return true;
}

/* Arm, AArch64 and RISC-V mark where code and data begin with symbols such as $t and $d. */
static bool is_mapping_symbol(const GElf_Sym *symbol, const char *name)
{
    return name[0] == '$' && GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE &&
           GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
}

static ExtentsKind kind_of(const GElf_Sym *symbol, const char *name, const GElf_Shdr *section)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (type == STT_FUNC || type == STT_GNU_IFUNC) {
        return EXTENTS_FUNCTION;
    }
    if (is_mapping_symbol(symbol, name)) {
        return name[1] == 'd' ? EXTENTS_DATA_BEGINS : EXTENTS_CODE_BEGINS;
    }
    if (type != STT_NOTYPE || section == NULL || !(section->sh_flags & SHF_EXECINSTR)) {
        return EXTENTS_OBJECT;
    }
    return symbol->st_size > 0 ? EXTENTS_FUNCTION : EXTENTS_LABEL;
}

static void add_symbol(Reader *reader, const GElf_Sym *symbol, const char *name)
{
    bool in_section = symbol->st_shndx < SHN_LORESERVE;
    const GElf_Shdr *section = in_section ? section_at(reader, symbol->st_shndx) : NULL;
    int binding = GELF_ST_BIND(symbol->st_info);
    ExtentsMark mark = {.address = symbol->st_value,
                        .size = symbol->st_size,
                        .name = name,
                        .file = binding == STB_LOCAL ? reader->file : NULL,
                        .kind = kind_of(symbol, name, section),
                        .local = binding == STB_LOCAL,
                        .weak = binding == STB_WEAK};
    if (mark.kind == EXTENTS_FUNCTION && reader->program->machine == EM_ARM) {
        mark.address &= ~(uint64_t)1;
    }
    if (!is_mapping_symbol(symbol, name)) {
        ProgramSymbol named = {mark.address, mark.size, name, mark.local};
        g_array_append_val(reader->program->symbols, named);
    }
    /* An absolute symbol, such as a routine in ROM, covers just the size that it states. */
    mark.limit = section != NULL ? section->sh_addr + section->sh_size : mark.address + mark.size;
    bool placed = section != NULL
                      ? section->sh_flags & SHF_ALLOC && section->sh_addr <= mark.address
                      : mark.kind == EXTENTS_FUNCTION;
    if (placed && mark.address < mark.limit) {
        g_array_append_val(reader->marks, mark);
    }
}

static bool read_symbol_table(Reader *reader, size_t index)
{
    const GElf_Shdr *names_section = section_at(reader, section_at(reader, index)->sh_link);
    const char *names = names_section != NULL ? contents(reader, names_section) : NULL;
    Elf_Data *data = elf_getdata(elf_getscn(reader->elf, index), NULL);
    if (data == NULL || names == NULL || names_section->sh_size == 0 ||
        names[names_section->sh_size - 1] != '\0') {
        return false;
    }
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol) != NULL; i++) {
        if (symbol.st_name >= names_section->sh_size) {
            return false;
        }
        const char *name = names + symbol.st_name;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FILE) {
            /* Link-time optimisation names its units "<artificial>", or not at all. */
            reader->file = name[0] != '\0' && name[0] != '<' ? program_file_name(name) : NULL;
        } else if (name[0] != '\0' && symbol.st_shndx != SHN_UNDEF && type != STT_SECTION &&
                   type != STT_TLS) {
            add_symbol(reader, &symbol, name);
        }
    }
    return true;
}

static bool read_symbols(Reader *reader)
{
    for (size_t i = 0; i < reader->sections->len; i++) {
        if (section_at(reader, i)->sh_type == SHT_SYMTAB) {
            return read_symbol_table(reader, i);
        }
    }
    return true;
}

static bool read_program(Program *program, GError **error)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(program->storage, &size);
    if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0) {
        return model_fail(error,
                          "%s is not an ELF file; give the linker's output, not a .bin or .hex",
                          program->path);
    }
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)bytes, size);
    g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(GElf_Shdr));
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(ExtentsMark));
    Reader reader = {.program = program, .elf = elf, .sections = sections, .marks = marks};
    GElf_Ehdr header = {0};
    bool whole = gelf_getehdr(elf, &header) != NULL;
    program->machine = header.e_machine;
    program->word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    program->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    if (!whole || !read_sections(&reader) || sections->len < header.e_shnum ||
        !read_symbols(&reader)) {
        return model_fail(error, "%s is cut off or damaged; build or copy it again", program->path);
    }
    if (header.e_type == ET_REL) {
        return model_fail(error, "%s is an object file; give the linked program", program->path);
    }
    extents_derive(program, marks);
    if (program->functions->len == 0) {
        return model_fail(error,
                          "%s is stripped: it names no functions; give the ELF from before "
                          "strip, or link without -s",
                          program->path);
    }
    return true;
}

Program *elf_file_read(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_load(path, "give the path of the program's ELF file", error);
    if (bytes == NULL) {
        return NULL;
    }
    g_autoptr(Program) program = program_new(bytes);
    program->path = g_string_chunk_insert(program->strings, path);
    program->built = source_modified(path);
    return read_program(program, error) ? g_steal_pointer(&program) : NULL;
}
