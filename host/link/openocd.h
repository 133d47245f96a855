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

/* Returns the folder in which the firmware's files appear. */
char *openocd_enable_semihosting(OpenOcd *openocd, GError **error);

/* Has the core repeat a call of libfwprof's at which it halted while semihosting was off. */
bool openocd_repeat_semihosting(OpenOcd *openocd, GError **error);

/* Serves the calls that the core makes in the next moments, if OpenOCD is still there. */
void openocd_finish_semihosting(OpenOcd *openocd);

void openocd_free(OpenOcd *openocd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenOcd, openocd_free)

#endif
