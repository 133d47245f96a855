/* Makes the unwind table for a program, and a copy of its ELF file that holds it. */
#ifndef UNWIND_PATCH_H
#define UNWIND_PATCH_H

#include "unwind/debug_frame.h"
#include "unwind/memory.h"

/* How much of a function has no rule. */
typedef struct {
    const ProgramFunction *function;
    uint32_t instructions;
    uint32_t calls;
} PatchGap;

typedef struct {
    GBytes *file;
    uint32_t size; /* of the smallest table; spare room goes to make it faster */
    uint32_t room; /* in the array */
    uint32_t code_size;
    GArray *ram;  /* MemoryRange */
    GArray *gaps; /* PatchGap, by address */
    DebugFrameVerdict verdict;
} Patch;

/* `ram` holds the MemoryRanges that the walker may read; if it is empty, the ELF file tells. */
Patch *patch_new(const Program *program, GArray *ram, GError **error);
void patch_free(Patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, patch_free)

#endif
