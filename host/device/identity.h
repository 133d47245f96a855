/* Whether a target holds the build that an ELF describes. Reading all of its flash could take a
 * minute, so these compare the parts that matter most. */
#ifndef DEVICE_IDENTITY_H
#define DEVICE_IDENTITY_H

#include "link/link.h"
#include "model/runtime.h"

/* The build ID, and the runtime's own constants, which say where its RAM is. */
bool identity_check_runtime(Link *link, const Program *program, const RuntimeLayout *layout,
                            GError **error);

/* The code with the most samples, and then code from all over the program. */
bool identity_check_code(Link *link, const Program *program, const RuntimeLayout *layout,
                         const RuntimeImage *image, GError **error);

#endif
