/* The file that the host saves: a profile with all that reports need of its program, so that it
 * outlives the ELF. docs/capture-format.md has the layout. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "model/profile.h"
#include "model/program.h"

/* Also true of a capture whose first bytes are damaged or are all that is left. */
bool capture_recognise(GBytes *bytes);

/* Stores the details that `program` has loaded. */
GBytes *capture_write(Program *program, const Profile *profile);

/* Both readers check the whole file. The program keeps a reference to `bytes`. */
Program *capture_read_program(GBytes *bytes, ProgramDetails details, GError **error);

/* Refuses a capture of another build than `program`. */
Profile *capture_read_profile(GBytes *bytes, Program *program, GError **error);

#endif
