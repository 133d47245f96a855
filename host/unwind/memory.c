#include "unwind/memory.h"

#include "model/sort.h"

#include <gelf.h>
#include <string.h>

#define LONGEST_PADDING 32
#define BLOCK_MASK 0xFF000000U /* separate memories mostly differ in these bits */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static Elf *open_elf(const Program *program)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(program->storage, &size);
    return elf_memory((char *)bytes, size);
}

static bool join_neighbours(void *kept, const void *next)
{
    MemoryRange *a = kept;
    const MemoryRange *b = next;
    bool joins = b->start <= (uint64_t)a->end + LONGEST_PADDING &&
                 b->source - a->source == b->start - a->start;
    a->end = joins ? MAX(a->end, b->end) : a->end;
    return joins;
}

static void add_range(GArray *ranges, uint64_t start, uint64_t end, uint64_t source)
{
    if (start < end && end <= UINT32_MAX) {
        MemoryRange range = {start, (uint32_t)end, (uint32_t)source};
        g_array_append_val(ranges, range);
    }
}

static bool is_ram(const GElf_Shdr *section)
{
    return (section->sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_TLS)) == (SHF_ALLOC | SHF_WRITE) &&
           (section->sh_type == SHT_PROGBITS || section->sh_type == SHT_NOBITS);
}

/* Most linker scripts leave the main stack, and a heap that grows towards it, outside any section.
 * That range stays apart from the sections, in case they are in another bank. */
GArray *memory_find_ram(const Code *code)
{
    g_autoptr(Elf) elf = open_elf(code->program);
    GArray *ram = g_array_new(FALSE, FALSE, sizeof(MemoryRange));
    uint64_t top = code->stack_top;
    uint64_t bottom = (top - 1) & BLOCK_MASK;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each)) != NULL;) {
        GElf_Shdr section;
        if (gelf_getshdr(each, &section) != NULL && is_ram(&section)) {
            const char *name = elf_strptr(elf, names, section.sh_name);
            uint64_t end = section.sh_addr + section.sh_size;
            bool grows = name != NULL && strstr(name, "heap") != NULL;
            bottom = section.sh_addr < top ? MAX(bottom, grows ? section.sh_addr : end) : bottom;
            add_range(ram, section.sh_addr, end, section.sh_addr);
        }
    }
    sort_by_key(ram);
    sort_merge_neighbours(ram, join_neighbours);
    if (bottom < top) {
        MemoryRange stack = {bottom, (uint32_t)top, (uint32_t)bottom};
        g_array_prepend_val(ram, stack);
    }
    return ram;
}

static void add_stored_code(GArray *stored, const Code *code, const GElf_Phdr *segment,
                            uint32_t table)
{
    uint64_t shift = segment->p_paddr - segment->p_vaddr;
    for (guint i = 0; i < code->bodies->len; i++) {
        const Body *body = code_body(code, i);
        if (body->start >= segment->p_vaddr && body->end <= segment->p_vaddr + segment->p_filesz &&
            fwprof_is_own_code((uint32_t)(body->start + shift), table)) {
            add_range(stored, body->start + shift, body->end + shift, body->start);
        }
    }
}

/* Padding between sections is in no section, so nothing says what the flash holds there. */
static void append_loaded_words(GArray *words, const Program *program, const MemoryRange *range)
{
    uint64_t shift = range->start - range->source;
    for (guint i = 0; i < program->regions->len; i++) {
        const ProgramRegion *region = &g_array_index(program->regions, ProgramRegion, i);
        uint64_t start = (MAX(region->start, range->source) + shift + 3) & ~3ULL;
        uint64_t end = (MIN(region->end, range->end - shift) + shift) & ~3ULL;
        add_range(words, start, end, start - shift);
    }
}

GArray *memory_find_stored_code(const Code *code, uint32_t table)
{
    g_autoptr(Elf) elf = open_elf(code->program);
    g_autoptr(GArray) stored = g_array_new(FALSE, FALSE, sizeof(MemoryRange));
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++) {
        if (segment.p_type == PT_LOAD) {
            add_stored_code(stored, code, &segment, table);
        }
    }
    sort_by_key(stored);
    sort_merge_neighbours(stored, join_neighbours);
    GArray *words = g_array_new(FALSE, FALSE, sizeof(MemoryRange));
    for (guint i = 0; i < stored->len; i++) {
        append_loaded_words(words, code->program, &g_array_index(stored, MemoryRange, i));
    }
    return words;
}
