/* The target's address space as a debugger sees it. Accesses never stop the core. */
#ifndef DEBUG_PORT_BUS_H
#define DEBUG_PORT_BUS_H

#include "debug_port/debug_registers.h"

enum {
    BUS_READ_AHEAD = 64, /* bytes: about what a USB probe reads at a stretch */
};

typedef struct {
    const Board *board;
    Machine *machine;
    DebugRegisters *debug;
    uint32_t burst_start; /* a burst is a run of reads from consecutive addresses */
    uint32_t burst_size;
    bool has_read_ahead;
    uint8_t ahead[BUS_READ_AHEAD];
} Bus;

/* `size` is 1, 2 or 4, and `address` a multiple of it. False means a bus fault. */
bool bus_read(Bus *bus, uint32_t address, uint32_t size, uint32_t *value);
bool bus_write(Bus *bus, uint32_t address, uint32_t size, uint32_t value);

/* Logs the reads so far, and makes the next one fresh. */
void bus_end_burst(Bus *bus);

#endif
