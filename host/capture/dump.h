/* The bytes that fwprof_dump() writes. */
#ifndef CAPTURE_DUMP_H
#define CAPTURE_DUMP_H

#include "model/profile.h"

/* Also true of a dump of which only the first bytes are left. */
bool dump_recognise(GBytes *bytes);

/* Whether the dump has come to its end, undamaged. */
bool dump_is_whole(GBytes *bytes);

/* `program` is read from the ELF. Refuses a dump that another build wrote. */
Profile *dump_read(GBytes *bytes, const Program *program, GError **error);

#endif
