/* What the commands with the classic command lines, prof and gprof, share. */
#ifndef CLI_CLASSIC_H
#define CLI_CLASSIC_H

#include "cli/inputs.h"

#define CLASSIC_PROGRAM "a.out"

/* `operands` is "[PROGRAM [FILE...]]", and ends with NULL. A capture needs no PROGRAM before it.
 * With `ignore_program`, the names come from a capture whatever PROGRAM is. Says on standard error
 * if calls were lost, which the classic layouts have no place for. */
Inputs *classic_load(char **operands, const char *default_file, bool ignore_program,
                     ProgramDetails details, GError **error);

#endif
