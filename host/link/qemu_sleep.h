/* Makes WFI end on time.
 *
 * QEMU 7.2 skips to the next timer event whenever the core is asleep and a timer becomes the first
 * to be due. A periodic timer is set again just before it raises its interrupt, so QEMU skips a
 * second time, and the core wakes a whole period late. The cure is a timer that is always due
 * sooner: a packet filter on an empty network, which any machine can have. It slows QEMU, so only
 * firmware that has a WFI gets it. */
#ifndef LINK_QEMU_SLEEP_H
#define LINK_QEMU_SLEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Timers with a shorter period than this still wake the core late. */
#define QEMU_SLEEP_TIMER_US "40"

bool qemu_sleep_is_possible(const uint8_t *code, size_t size);

#endif
