#include "runtime.h"

FWPROF_UNINSTRUMENTED void fwprof_seed(uint32_t seed)
{
    fwprof_state.random = fwprof_digest(seed * FWPROF_MULTIPLIER, seed);
}
