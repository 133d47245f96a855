/* A Bus Pirate in raw-wire mode on a pseudo-terminal: the one SWD adapter of OpenOCD 0.12 that
 * needs neither USB nor GPIO pins. */
#ifndef DEBUG_PORT_ADAPTER_H
#define DEBUG_PORT_ADAPTER_H

#include "debug_port/swd.h"

typedef struct Adapter Adapter;

/* Serves one OpenOCD after another from the default main loop. */
Adapter *adapter_open(Swd *swd, GError **error);
const char *adapter_path(const Adapter *adapter);

void adapter_close(Adapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adapter, adapter_close)

#endif
