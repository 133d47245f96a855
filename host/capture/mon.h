/* The mon.out of Research Unix: a range, the calls to each function, then one histogram. It has
 * 32-bit words, 60 samples a second and no magic number. */
#ifndef CAPTURE_MON_H
#define CAPTURE_MON_H

#include "capture/bytes.h"
#include "model/profile.h"
#include "model/program.h"

bool mon_recognise(BytesReader reader, const Program *program);
bool mon_read(BytesReader *reader, Profile *profile, GError **error);

/* NULL unless the format can hold the samples and calls exactly. Callers are not kept. */
GBytes *mon_write(const Program *program, const Profile *profile);

#endif
