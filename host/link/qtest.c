#include "link/qtest.h"

#include <string.h>

bool qtest_read(Channel *qtest, uint32_t address, void *bytes, size_t size)
{
    channel_send(qtest, "b64read 0x%x %zu\n", address, size);
    g_autofree char *reply = channel_receive(qtest, '\n', CHANNEL_PATIENCE_MS, NULL);
    if (reply == NULL || !g_str_has_prefix(reply, "OK ")) {
        return false;
    }
    gsize received = 0;
    const guchar *decoded = g_base64_decode_inplace(reply + strlen("OK "), &received);
    memcpy(bytes, decoded, MIN(size, received));
    return received == size;
}

bool qtest_write(Channel *qtest, uint32_t address, const void *bytes, size_t size)
{
    g_autofree char *encoded = g_base64_encode(bytes, size);
    channel_send(qtest, "b64write 0x%x %zu %s\n", address, size, encoded);
    g_autofree char *reply = channel_receive(qtest, '\n', CHANNEL_PATIENCE_MS, NULL);
    return g_strcmp0(reply, "OK") == 0;
}
