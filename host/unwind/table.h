/* The table's bytes, as fwprof_unwind.h lays them out. */
#ifndef UNWIND_TABLE_H
#define UNWIND_TABLE_H

#include "unwind/rows.h"

#define TABLE_FIELD(name) offsetof(struct fwprof_unwind_header, name)
#define TABLE_REGION(index, name)                                                                  \
    (sizeof(struct fwprof_unwind_header) + (index) * sizeof(struct fwprof_region) +                \
     offsetof(struct fwprof_region, name))

/* Smaller pages make a larger table, in which the walker finds a row sooner. */
#define TABLE_LEAST_PAGE_BITS 5
#define TABLE_MOST_PAGE_BITS 8

/* A table for `address`, in whole words. `ram` holds MemoryRanges. */
GByteArray *table_encode(const Code *code, const Rows *rows, const GArray *ram, uint32_t address,
                         unsigned page_bits);

/* What `host_digest` should be, for a table that has at least a header. */
uint32_t table_host_digest(const Program *program, const uint8_t *table, size_t size);

#endif
