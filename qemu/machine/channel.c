#include "machine/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

Channel *channel_new(GSubprocessLauncher *launcher, int child_fd)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_error("cannot make a socket pair: %s", g_strerror(errno));
    }
    g_subprocess_launcher_take_fd(launcher, ends[1], child_fd);
    Channel *channel = g_new(Channel, 1);
    *channel = (Channel){.fd = ends[0], .unread = g_string_new("")};
    return channel;
}

void channel_send(Channel *channel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    send(channel->fd, text, strlen(text), MSG_NOSIGNAL);
}

static bool read_more(Channel *channel, int timeout_ms)
{
    struct pollfd input = {.fd = channel->fd, .events = POLLIN};
    int ready = poll(&input, 1, timeout_ms);
    if (ready <= 0) {
        return ready < 0 && errno == EINTR;
    }
    char bytes[4096];
    ssize_t size = read(channel->fd, bytes, sizeof bytes);
    g_string_append_len(channel->unread, bytes, MAX(size, 0));
    return size > 0;
}

char *channel_receive(Channel *channel, char end, int timeout_ms)
{
    while (strchr(channel->unread->str, end) == NULL) {
        if (!read_more(channel, timeout_ms)) {
            return NULL;
        }
    }
    gssize length = strchr(channel->unread->str, end) - channel->unread->str;
    char *text = g_strndup(channel->unread->str, (gsize)length);
    g_string_erase(channel->unread, 0, length + 1);
    return text;
}

void channel_free(Channel *channel)
{
    close(channel->fd);
    g_string_free(channel->unread, TRUE);
    g_free(channel);
}
