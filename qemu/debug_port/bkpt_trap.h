/* What the debug port and its plugin, qemu/bkpt_trap.c, agree on. */
#ifndef DEBUG_PORT_BKPT_TRAP_H
#define DEBUG_PORT_BKPT_TRAP_H

enum {
    /* In QEMU: the socket for lines "START BKPT", the hexadecimal addresses of a held block. */
    BKPT_TRAP_FD = 9,
    BKPT_HIGH_BYTE = 0xBE,
};

#endif
