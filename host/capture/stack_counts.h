/* libfwprof's tree of stacks to a Profile's. */
#ifndef CAPTURE_STACK_COUNTS_H
#define CAPTURE_STACK_COUNTS_H

#include "model/profile.h"

/* `words` is the tree, of `size` bytes, in the host's byte order. It may have grown while it was
 * read. The profile has its samples and times already, and the stacks are scaled to the samples. */
void stack_counts_add(Profile *profile, const Program *program, const uint32_t *words,
                      uint32_t size, uint32_t timer_hz);

#endif
