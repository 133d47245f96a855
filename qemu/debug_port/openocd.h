/* OpenOCD, set up for the adapter at `terminal`. */
#ifndef DEBUG_PORT_OPENOCD_H
#define DEBUG_PORT_OPENOCD_H

#include <gio/gio.h>
#include <stdbool.h>

/* It listens once it has examined the target, and then prints "ready". A GDB port of 0 is off. */
GSubprocess *openocd_start(const char *terminal, int tcl_port, int gdb_port, GError **error);

/* interface.cfg and target.cfg, for someone else to start it with. */
bool openocd_write_scripts(const char *terminal, const char *folder, GError **error);
void openocd_remove_scripts(const char *folder);

#endif
