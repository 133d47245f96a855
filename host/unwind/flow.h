/* Follows the stack pointer along every path through the code. */
#ifndef UNWIND_FLOW_H
#define UNWIND_FLOW_H

#include "unwind/code.h"

/* Sets the rules of each instruction that it reaches, and which functions return. */
void flow_find_rules(Code *code);

#endif
