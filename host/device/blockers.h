/* The interrupts that the sampler cannot see into. */
#ifndef DEVICE_BLOCKERS_H
#define DEVICE_BLOCKERS_H

#include "link/link.h"
#include "model/runtime.h"

/* Adds the handler's name of each enabled interrupt whose priority is the sampler's or higher. It
 * adds none if the core's registers cannot be read. */
void blockers_find(Link *link, const Program *program, const RuntimeLayout *layout,
                   GPtrArray *names);

#endif
