/* Which of the target's memory the walker may read. */
#ifndef UNWIND_MEMORY_H
#define UNWIND_MEMORY_H

#include "unwind/code.h"

typedef struct {
    uint64_t start;
    uint32_t end;
    uint32_t source; /* the run-time address of the bytes that are loaded at `start` */
} MemoryRange;

/* The MemoryRanges that may hold a stack, and in which no address faults. */
GArray *memory_find_ram(const Code *code);

/* The MemoryRanges of whole words where code is stored in the same memory as `table`. */
GArray *memory_find_stored_code(const Code *code, uint32_t table);

#endif
