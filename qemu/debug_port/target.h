/* The simulated chip: QEMU, with the debug hardware that it lacks, behind an SWD line. */
#ifndef DEBUG_PORT_TARGET_H
#define DEBUG_PORT_TARGET_H

#include "debug_port/swd.h"

typedef struct {
    Board *board;
    Machine *machine;
    Channel *trap; /* from the plugin */
    guint trap_watch;
    Core core;
    DebugRegisters debug;
    Bus bus;
    Dap dap;
    Swd swd;
} Target;

/* The firmware runs at once. Its BKPTs are served from the default main loop. */
Target *target_start(const char *board, const char *elf, uint32_t seed, GError **error);

void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

#endif
