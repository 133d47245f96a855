/* An OpenOCD of our own, with only its Tcl port open, on loopback. */
#ifndef LINK_OPENOCD_SERVER_H
#define LINK_OPENOCD_SERVER_H

#include <gio/gio.h>

typedef struct OpenOcdServer OpenOcdServer;

/* `arguments` are OpenOCD's own, such as "-f", "target.cfg". Returns once the port is open. */
OpenOcdServer *openocd_server_start(const char *const *arguments, GError **error);

/* HOST:PORT */
const char *openocd_server_address(const OpenOcdServer *server);

/* The first error in its log, or NULL. */
char *openocd_server_complaint(const OpenOcdServer *server);

void openocd_server_stop(OpenOcdServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenOcdServer, openocd_server_stop)

#endif
