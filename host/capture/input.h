/* Any file that holds a profile, told apart by its content. */
#ifndef CAPTURE_INPUT_H
#define CAPTURE_INPUT_H

#include "model/profile.h"
#include "model/program.h"

/* `elf` is the program as read from its ELF file, which a dump needs; it may be NULL. */
Profile *input_read(GBytes *bytes, Program *program, Program *elf, GError **error);

/* Whether the bytes begin as an ELF file does: a common slip on a command line. */
bool input_is_elf(GBytes *bytes);

#endif
