/* QEMU's GDB stub: run control and core registers. Only gdb_stub_stop() suits a running core. */
#ifndef MACHINE_GDB_STUB_H
#define MACHINE_GDB_STUB_H

#include "link/channel.h"

#include <stdint.h>

enum {
    GDB_PC = 15,
    GDB_XPSR = 25,
    GDB_D0 = 26,
    GDB_FPSCR = 42,
};

bool gdb_stub_greet(Channel *stub);

/* Writes RAM or flash, but no device. */
bool gdb_stub_load(Channel *stub, uint32_t address, const uint8_t *bytes, size_t size);

void gdb_stub_continue(Channel *stub);
void gdb_stub_stop(Channel *stub);

/* Runs one instruction, taking no interrupt. A core that is asleep stays where it is. */
void gdb_stub_step(Channel *stub);

/* A register that the core lacks reads as 0. */
uint64_t gdb_stub_get_register(Channel *stub, unsigned number);
void gdb_stub_set_register(Channel *stub, unsigned number, uint64_t value);

#endif
