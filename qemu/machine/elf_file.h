/* What the rig needs of an ELF file. It shares no code with fwprof's reader, which it checks. */
#ifndef MACHINE_ELF_FILE_H
#define MACHINE_ELF_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ElfFile ElfFile;

typedef struct {
    uint32_t address; /* where it is loaded */
    const uint8_t *bytes;
    size_t size;
} ElfSegment;

typedef struct {
    const char *name;
    uint32_t address; /* without the Thumb bit */
    uint32_t size;
    bool is_function;
} ElfSymbol;

ElfFile *elf_file_open(const char *path, GError **error);

/* Arrays of ElfSegment and ElfSymbol. They point into the file. */
GArray *elf_file_segments(const ElfFile *file);
GArray *elf_file_symbols(const ElfFile *file);

void elf_file_free(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)

#endif
