/* The core's debug registers, which QEMU lacks. Only the debugger sees them. */
#ifndef DEBUG_PORT_DEBUG_REGISTERS_H
#define DEBUG_PORT_DEBUG_REGISTERS_H

#include "debug_port/core.h"

typedef struct {
    Core *core;
    uint32_t dhcsr; /* its control bits */
    uint32_t dcrdr;
    uint32_t demcr;
    uint32_t fp_ctrl; /* OpenOCD insists on a breakpoint unit; this one has no comparators */
} DebugRegisters;

/* Each returns false if the access is for QEMU to serve. */
bool debug_registers_read(DebugRegisters *registers, uint32_t address, uint32_t *word);
bool debug_registers_write(DebugRegisters *registers, uint32_t address, uint32_t word);

#endif
