/* Finds the calls in Thumb code. Every report on a -pg build needs them, so this decodes just the
 * few branch encodings, a hundred times faster than a disassembler would. For any other machine
 * it finds nothing. */
#ifndef SYMBOLS_THUMB_H
#define SYMBOLS_THUMB_H

#include "model/program.h"

/* Sets each function's `hook_return` and `loses_caller`. */
void thumb_find_hooks(Program *program);

/* Fills the program's `calls`, and sets each function's `address_taken`. */
void thumb_find_calls(Program *program);

#endif
