/* An ELF file to a Program. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "model/program.h"

/* Reads ELF32 or ELF64 of either byte order and any machine. Refuses a file with no functions. */
Program *symbols_load(const char *path, ProgramDetails details, GError **error);

/* Adds details to a program that symbols_load() made. What the ELF lacks is left empty. */
bool symbols_add_details(Program *program, ProgramDetails details, GError **error);

#endif
