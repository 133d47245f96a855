/* OpenOCD's Tcl port, which reads memory without halting the core. */
#ifndef LINK_OPENOCD_H
#define LINK_OPENOCD_H

#include "link/link.h"

#define OPENOCD_DEFAULT_PORT 6666
#define OPENOCD_DEFAULT_ADDRESS "127.0.0.1:" G_STRINGIFY(OPENOCD_DEFAULT_PORT)

typedef struct OpenOcd OpenOcd;

/* `address` is HOST, HOST:PORT or PORT. */
OpenOcd *openocd_connect(const char *address, GError **error);

Link *openocd_link(OpenOcd *openocd);

/* Runs a script, and returns its result. */
char *openocd_call(OpenOcd *openocd, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The folder in which the firmware's files appear. */
char *openocd_semihosting_folder(OpenOcd *openocd, GError **error);

/* Turns semihosting on, and has the core repeat a call at which it halted while that was off. */
bool openocd_serve_semihosting(OpenOcd *openocd, GError **error);

void openocd_free(OpenOcd *openocd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenOcd, openocd_free)

#endif
