/* libfwprof's arc table to a Profile's calls. */
#ifndef CAPTURE_ARC_COUNTS_H
#define CAPTURE_ARC_COUNTS_H

#include "model/profile.h"
#include "model/runtime.h"

void arc_counts_add(Profile *profile, const Program *program, const RuntimeLayout *layout,
                    const uint32_t *words);

#endif
