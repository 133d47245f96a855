/* The files that prof and gprof read: GNU gmon.out, the BSD gmon.out formats and mon.out. They
 * state neither their word size nor their byte order, so those are the program's. */
#ifndef CAPTURE_CLASSIC_H
#define CAPTURE_CLASSIC_H

#include "model/profile.h"
#include "model/program.h"

/* Tells the formats apart by content. mon.out has no magic number, so try other formats first.
 * Refuses a file that is cut off, or plainly not from `program`. */
Profile *classic_read(GBytes *bytes, Program *program, GError **error);

#endif
