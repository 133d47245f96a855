/* A text conversation with a child process, over a socket pair: no file and no port. */
#ifndef MACHINE_CHANNEL_H
#define MACHINE_CHANNEL_H

#include <gio/gio.h>
#include <stdbool.h>

enum {
    CHANNEL_PATIENCE_MS = 20000,
};

typedef struct {
    int fd;
    GString *unread;
} Channel;

/* The launcher's next child finds the other end at `child_fd`. */
Channel *channel_new(GSubprocessLauncher *launcher, int child_fd);

/* A failure shows when the answer does not come. */
void channel_send(Channel *channel, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the text before the next `end`, or NULL if the child is gone or silent for so long. */
char *channel_receive(Channel *channel, char end, int timeout_ms);

void channel_free(Channel *channel);

#endif
