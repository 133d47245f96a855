/* In a file of its own, so that it costs nothing when the firmware has its own setting. */
#define FWPROF_DEFAULT_
#include "runtime.h"

FWPROF_ARC_RAM(6624);
