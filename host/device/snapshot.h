/* Copies libfwprof's counts from a target, only by reading. */
#ifndef DEVICE_SNAPSHOT_H
#define DEVICE_SNAPSHOT_H

#include "link/link.h"
#include "model/runtime.h"

/* The core may run meanwhile. The image is checked, and read again if it must be. */
RuntimeImage *snapshot_take(Link *link, const RuntimeLayout *layout, GError **error);

/* For an image that says that profiling runs: whether it does. Fails if the timer is off, as it is
 * from a reset until the start-up code clears the last run's counts. */
bool snapshot_check_ticking(Link *link, const RuntimeLayout *layout, const RuntimeImage *image,
                            bool *ticking, GError **error);

#endif
