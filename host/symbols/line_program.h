/* Every sequence of a line table starts in file 1, but libdwarf of 2021 starts those of DWARF 5 in
 * file 0, and its rows do not say whether they named their file. This reads the opcodes to tell. */
#ifndef SYMBOLS_LINE_PROGRAM_H
#define SYMBOLS_LINE_PROGRAM_H

#include "model/program.h"

/* The bytes of .debug_line in the file at the program's path; none if they cannot be read. */
GBytes *line_program_section(const Program *program);

/* A byte for each row of the DWARF 5 table at `offset`: 1 if its sequence has named no file yet. */
GByteArray *line_program_default_rows(const Program *program, GBytes *section, uint64_t offset);

#endif
