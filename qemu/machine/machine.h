/* One QEMU process: a board that has been flashed and powered on, with junk in its RAM.
 * An instruction takes 32 ns of emulated time, so runs repeat exactly. */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "machine/board.h"
#include "machine/monitor.h"

typedef struct {
    GSubprocess *process;
    Channel *qtest;
    Channel *stub;
    Monitor monitor;
} Machine;

typedef struct {
    const Board *board;
    const char *elf;
    uint32_t seed;                /* of the junk */
    const char *const *arguments; /* more for QEMU, up to a NULL */
} MachineSetup;

/* The core waits at its reset vector for gdb_stub_continue(). Uses up the launcher, and gives
 * QEMU the file descriptors 3 to 5. */
Machine *machine_start(const MachineSetup *setup, GSubprocessLauncher *launcher, GError **error);

void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

#endif
