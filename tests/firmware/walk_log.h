/* Interrupts the firmware every few instructions, walks its stack, and tells qemu/shadow.c. */
#ifndef WALK_LOG_H
#define WALK_LOG_H

#include <stdint.h>

/* Exits with 0 after SAMPLES walks, or at once with the table's status plus 10 if it is bad. */
void walk_log_start(void);

/* Firmware may define this. It runs after each walk, with a random number. */
void walk_log_tick(uint32_t random);

/* Says which task runs once the handlers have returned. The first call names the running one. */
void shadow_task(const void *address);

#endif
