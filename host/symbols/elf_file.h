/* The part of a Program that needs neither debug information nor decoding. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include "model/program.h"

Program *elf_file_read(const char *path, GError **error);

#endif
