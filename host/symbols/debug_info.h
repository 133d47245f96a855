/* DWARF 2 to 5. This is the only file that calls libdwarf. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "model/program.h"

/* Fills the program's sources and lines, and its inlines if asked, from the file at its path. What
 * is missing or unreadable is left out: those addresses then have no line. */
void debug_info_read(Program *program, bool inlines);

#endif
