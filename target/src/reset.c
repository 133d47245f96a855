#include "runtime.h"

/* The counts go when profiling next runs; until then the status says that there are none. */
FWPROF_UNINSTRUMENTED void fwprof_reset(void)
{
    bool was_running = fwprof_pause();
    fwprof_state.status = 0;
    if (was_running) {
        fwprof_resume();
    }
}
