/* Gives firmware that has a WFI the timer that link/qemu_sleep.h describes. It also keeps sleep
 * near real time. */
#ifndef MACHINE_SLEEP_H
#define MACHINE_SLEEP_H

#include "machine/elf_file.h"
#include "machine/monitor.h"

bool sleep_make_punctual(Monitor *monitor, const ElfFile *firmware);

#endif
