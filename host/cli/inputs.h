/* The FILE... operands of a report: read, checked against each other and summed. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "model/profile.h"
#include "model/program.h"

#define INPUTS_DEFAULT "profile.fwprof"
#define INPUTS_HELP                                                                                \
    "\nA FILE is a capture or, with --elf, a dump, a gmon.out or a mon.out. Several are\n"         \
    "summed. The default is " INPUTS_DEFAULT "."

typedef struct {
    Program *program; /* from the first capture if there is one, and otherwise from the ELF */
    Profile *profile;
} Inputs;

/* `elf` may be NULL. `paths` ends with NULL; if it is empty, INPUTS_DEFAULT is read. */
Inputs *inputs_load(const char *elf, char **paths, ProgramDetails details, GError **error);

void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* Lets the stacks that a target counts be named. `program` is from symbols_load(). */
void inputs_prepare_for_stacks(Program *program);

/* The bytes of a capture that stands alone. `program` is from symbols_load(), and gains every
 * detail, so that any report can follow. */
GBytes *inputs_make_capture(Program *program, const Profile *profile, GError **error);

#endif
