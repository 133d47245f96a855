/* Finds the vector table by its contents, because every vendor has another name for it. */
#ifndef UNWIND_VECTORS_H
#define UNWIND_VECTORS_H

#include "unwind/code.h"

/* Sets `reset`, `stack_top` and each body's `handler`, if there is a table. */
void vectors_find(Code *code);

#endif
