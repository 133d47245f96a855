/* What the debug port and its plugin, qemu/stall.c, agree on. */
#ifndef DEBUG_PORT_STALL_H
#define DEBUG_PORT_STALL_H

enum {
    STALL_FD = 9, /* in QEMU: the socket between the two */
    STALL_FIRST_NAP_US = 1000,
    BKPT_HIGH_BYTE = 0xBE,
};

#endif
