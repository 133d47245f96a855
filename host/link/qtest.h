/* QEMU's qtest protocol: the core's bus, without stopping the core. It reports no bus faults, and
 * sees the Non-secure bank of the system registers. */
#ifndef LINK_QTEST_H
#define LINK_QTEST_H

#include "link/channel.h"

#include <stdint.h>

/* QEMU makes one access for an aligned 1, 2 or 4 bytes. */
bool qtest_read(Channel *qtest, uint32_t address, void *bytes, size_t size);
bool qtest_write(Channel *qtest, uint32_t address, const void *bytes, size_t size);

#endif
