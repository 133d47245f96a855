/* Collects what the debug information says, unit by unit and in any order, into a Program's sorted
 * tables. */
#ifndef SYMBOLS_DEBUG_TABLES_H
#define SYMBOLS_DEBUG_TABLES_H

#include "model/program.h"

typedef struct DebugTables DebugTables;

/* Empties the program's sources, lines and inlines. */
DebugTables *debug_tables_new(Program *program);

/* Fills them, and frees `tables`. */
void debug_tables_finish(DebugTables *tables);

/* The index of a source file. `md5` is 16 bytes, or NULL. */
uint32_t debug_tables_source(DebugTables *tables, const char *path, const uint8_t *md5);

/* Rows come in sequences of rising addresses, each closed by its end. */
void debug_tables_line(DebugTables *tables, ProgramLine line);
void debug_tables_end_sequence(DebugTables *tables, uint64_t end);

/* The linker moves the debug information of discarded code to address 0, where real code may be
 * too. So sequences at 0 are held back; this says whether the current unit has one that fits. */
bool debug_tables_has_doubt(const DebugTables *tables);

/* Ends a unit. If it defines the function that really is at 0, `line_at_zero` is where; else 0. */
void debug_tables_end_unit(DebugTables *tables, uint32_t line_at_zero);

/* Adds an inlined copy, after the one that holds it, and returns its index. */
uint32_t debug_tables_inline(DebugTables *tables, ProgramInline copy);
void debug_tables_inline_range(DebugTables *tables, ProgramSpan range);

#endif
