/* How `fwprof run` talks with its QEMU plugin. The plugin holds the core, and with it emulated
 * time, and sends a line with the instructions run so far. The core goes on when a line comes back
 * with the count at which to hold it next. */
#ifndef LINK_QEMU_PLUGIN_H
#define LINK_QEMU_PLUGIN_H

#define QEMU_PLUGIN_FD 4

/* The argument with an address, in hex, at which the core is held too. So it is at each
 * semihosting call, since that may end the run. */
#define QEMU_PLUGIN_HOLD_AT "at="

#endif
