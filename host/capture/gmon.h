/* GNU's gmon.out. docs/gprof.md says how ours carries what the format has no field for. */
#ifndef CAPTURE_GMON_H
#define CAPTURE_GMON_H

#include "capture/bytes.h"
#include "model/profile.h"
#include "model/program.h"

/* A file in which GNU gprof finds the counts that we report, and that classic_read() reads back.
 * With PROGRAM_CALLS loaded, a return address that follows no call blames no function. Fails only
 * if counts are so large that the file would be gigantic. */
GBytes *gmon_write(Program *program, const Profile *profile, GError **error);

/* For classic_read(). */
bool gmon_recognise(BytesReader reader);
bool gmon_is_ours(BytesReader reader);
bool gmon_read(BytesReader *reader, Program *program, Profile *profile, GError **error);

#endif
