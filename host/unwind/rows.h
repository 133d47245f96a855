/* Reduces a rule for each instruction to the table's rows and overrides. */
#ifndef UNWIND_ROWS_H
#define UNWIND_ROWS_H

#include "unwind/code.h"

typedef struct {
    uint32_t address; /* plus 1 where a function starts */
    uint8_t rule;     /* counted from its region's first */
} Row;

typedef struct {
    uint32_t address;
    uint8_t rule; /* with FWPROF_OVERRIDE_BRIEF */
} Override;

typedef struct {
    uint32_t start;
    uint32_t end;
    guint first_rule;
    GArray *rows;      /* Row */
    GArray *overrides; /* Override */
} RowsRegion;

typedef struct {
    GArray *regions; /* RowsRegion, by address */
    GArray *rules;   /* Rule */
    guint count;     /* of all regions' rows */
} Rows;

Rows *rows_new(const Code *code);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

#endif
