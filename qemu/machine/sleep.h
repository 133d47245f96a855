/* Makes WFI end on time.
 *
 * QEMU 7.2 skips to the next timer event whenever the core is asleep and a timer becomes the first
 * to be due. A periodic timer is set again just before it raises its interrupt, so QEMU skips a
 * second time, and the core wakes a whole period late. The cure is a timer of our own that is
 * always due sooner. It also keeps sleep near real time, but it slows QEMU, so only firmware that
 * has a WFI gets it. */
#ifndef MACHINE_SLEEP_H
#define MACHINE_SLEEP_H

#include "machine/elf_file.h"
#include "machine/monitor.h"

bool sleep_make_punctual(Monitor *monitor, const ElfFile *firmware);

#endif
