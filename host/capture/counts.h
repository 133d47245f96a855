/* libfwprof's tables and counters to a Profile. */
#ifndef CAPTURE_COUNTS_H
#define CAPTURE_COUNTS_H

#include "model/profile.h"
#include "model/runtime.h"

/* The image has passed runtime_check_state() and runtime_adds_up(). */
Profile *counts_to_profile(const Program *program, const RuntimeLayout *layout,
                           const RuntimeImage *image);

#endif
