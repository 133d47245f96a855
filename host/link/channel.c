#include "link/channel.h"

#include "link/link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum {
    CONNECT_SECONDS = 5,
    LONGEST_MESSAGE = 1 << 22,
};

struct Channel {
    GSocket *socket;
    GSocketConnection *connection; /* closes the socket when it goes; NULL for a child */
    GString *unread;
};

static Channel *channel_new(GSocket *socket, GSocketConnection *connection)
{
    g_socket_set_timeout(socket, 0);
    Channel *channel = g_new(Channel, 1);
    *channel = (Channel){socket, connection, g_string_new("")};
    return channel;
}

Channel *channel_connect(const char *address, uint16_t default_port, GError **error)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_timeout(client, CONNECT_SECONDS);
    g_socket_client_set_enable_proxy(client, FALSE);
    GSocketConnection *connection =
        g_socket_client_connect_to_host(client, address, default_port, NULL, error);
    return connection == NULL
               ? NULL
               : channel_new(g_object_ref(g_socket_connection_get_socket(connection)), connection);
}

Channel *channel_to_child(GSubprocessLauncher *launcher, int child_fd)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        g_error("cannot make a socket pair: %s", g_strerror(errno));
    }
    g_subprocess_launcher_take_fd(launcher, ends[1], child_fd);
    return channel_new(g_socket_new_from_fd(ends[0], NULL), NULL);
}

void channel_send(Channel *channel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t size = strlen(text);
    for (size_t done = 0; done < size;) {
        GOutputVector rest = {text + done, size - done};
        gsize sent = 0;
        if (g_socket_send_message_with_timeout(channel->socket, NULL, &rest, 1, NULL, 0, 0,
                                               CHANNEL_PATIENCE_MS * G_TIME_SPAN_MILLISECOND, &sent,
                                               NULL, NULL) != G_POLLABLE_RETURN_OK) {
            return;
        }
        done += sent;
    }
}

static bool read_more(Channel *channel, gint64 deadline, GError **error)
{
    if (channel->unread->len > LONGEST_MESSAGE) {
        return link_fail(error, G_IO_ERROR_MESSAGE_TOO_LARGE, "its answer has no end");
    }
    gint64 left = deadline - g_get_monotonic_time();
    if (!g_socket_condition_timed_wait(channel->socket, G_IO_IN, MAX(0, left), NULL, NULL)) {
        return link_fail(error, G_IO_ERROR_TIMED_OUT, "it did not answer in time");
    }
    char bytes[16384];
    gssize size = g_socket_receive(channel->socket, bytes, sizeof bytes, NULL, NULL);
    if (size <= 0) {
        return link_fail(error, G_IO_ERROR_CLOSED, "it closed the connection");
    }
    g_string_append_len(channel->unread, bytes, size);
    return true;
}

char *channel_receive(Channel *channel, char end, int timeout_ms, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    GString *unread = channel->unread;
    const char *found = NULL;
    while ((found = memchr(unread->str, end, unread->len)) == NULL) {
        if (!read_more(channel, deadline, error)) {
            return NULL;
        }
    }
    gssize length = found - unread->str;
    char *text = g_strndup(unread->str, (gsize)length);
    g_string_erase(unread, 0, length + 1);
    return text;
}

int channel_fd(const Channel *channel)
{
    return g_socket_get_fd(channel->socket);
}

void channel_free(Channel *channel)
{
    g_clear_object(&channel->connection);
    g_object_unref(channel->socket);
    g_string_free(channel->unread, TRUE);
    g_free(channel);
}
