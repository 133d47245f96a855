/* A conversation over a socket, in which every wait has a deadline. */
#ifndef LINK_CHANNEL_H
#define LINK_CHANNEL_H

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    CHANNEL_PATIENCE_MS = 20000,
};

typedef struct Channel Channel;

/* `address` is HOST or HOST:PORT. */
Channel *channel_connect(const char *address, uint16_t default_port, GError **error);

/* The launcher's next child finds the other end at `child_fd`: no file and no port. */
Channel *channel_to_child(GSubprocessLauncher *launcher, int child_fd);

/* A failure shows when the answer does not come. */
void channel_send(Channel *channel, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the text before the next `end`. The error is G_IO_ERROR_TIMED_OUT if that has not come
 * in time, and some other if it never will. */
char *channel_receive(Channel *channel, char end, int timeout_ms, GError **error);

/* For a main loop to watch. */
int channel_fd(const Channel *channel);

void channel_free(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

#endif
