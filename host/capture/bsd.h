/* The gmon.out of BSD: one histogram, then arcs to the end of the file. The old header has no
 * magic number; that of 4.4BSD adds one and a rate, and FreeBSD's the width of the counters. */
#ifndef CAPTURE_BSD_H
#define CAPTURE_BSD_H

#include "capture/bytes.h"
#include "model/profile.h"
#include "model/program.h"

bool bsd_recognise(BytesReader reader, const Program *program);
bool bsd_read(BytesReader *reader, const Program *program, Profile *profile, GError **error);

#endif
