/* The core in its debug states: running, halted, stepping and being reset. */
#ifndef DEBUG_PORT_CORE_H
#define DEBUG_PORT_CORE_H

#include "machine/machine.h"

/* Each is its bit of DFSR. */
typedef enum {
    HALT_REQUEST = 1 << 0,
    HALT_BKPT = 1 << 1,
    HALT_VECTOR_CATCH = 1 << 3,
} HaltReason;

typedef struct {
    Machine *machine;
    bool halted;
    uint32_t halt_reasons; /* since the debugger cleared them */
    bool was_reset;        /* since the debugger cleared it */
    unsigned resets_seen;
} Core;

/* Lets a machine that has just started run. */
void core_start(Core *core, Machine *machine);

void core_halt(Core *core);
void core_resume(Core *core);
void core_step(Core *core);
void core_reset(Core *core, bool catch_vector);

/* Halts at the BKPT at `address`, if the core is in the block that runs from `start` to it. */
void core_reach_bkpt(Core *core, uint32_t start, uint32_t address);

/* Takes note of the resets that the firmware caused. */
void core_notice_resets(Core *core);

/* For a halted core. `selector` is DCRSR's REGSEL. What QEMU does not show reads as 0. */
uint32_t core_get_register(const Core *core, unsigned selector);
void core_set_register(const Core *core, unsigned selector, uint32_t value);

#endif
