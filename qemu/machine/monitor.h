/* QEMU's monitor (QMP): resets, and what the other protocols cannot see. It never stops the core.
 */
#ifndef MACHINE_MONITOR_H
#define MACHINE_MONITOR_H

#include "link/channel.h"

#include <stdint.h>

typedef struct {
    Channel *channel;
    unsigned resets; /* so far, whoever asked for them */
} Monitor;

bool monitor_greet(Monitor *monitor);

/* `arguments` is the inside of a JSON object, in which QEMU allows single quotes. */
bool monitor_run(Monitor *monitor, const char *command, const char *arguments);

/* Brings `resets` up to date. */
void monitor_poll(Monitor *monitor);

/* Resets the core and the devices, and keeps memory. */
bool monitor_reset(Monitor *monitor);

/* Reads a word with the core's present security state and privilege. */
bool monitor_read_as_core(Monitor *monitor, uint32_t address, uint32_t *word);

#endif
