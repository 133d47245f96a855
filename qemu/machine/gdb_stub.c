#include "machine/gdb_stub.h"

#include <string.h>

enum {
    LOAD_CHUNK = 1024,
    STEP_PATIENCE_MS = 500,
};

static void send_packet(Channel *stub, const char *packet)
{
    unsigned checksum = 0;
    for (const char *next = packet; *next != '\0'; next++) {
        checksum += (unsigned char)*next;
    }
    channel_send(stub, "$%s#%02x", packet, checksum & 0xFFU);
}

/* QEMU waits for no acknowledgement, and a socket pair corrupts nothing, so only the text counts.
 */
static char *receive_packet(Channel *stub, int timeout_ms)
{
    g_autofree char *text = channel_receive(stub, '#', timeout_ms, NULL);
    const char *start = text == NULL ? NULL : strchr(text, '$');
    return start == NULL ? NULL : g_strdup(start + 1);
}

static char *ask(Channel *stub, const char *packet)
{
    send_packet(stub, packet);
    return receive_packet(stub, CHANNEL_PATIENCE_MS);
}

bool gdb_stub_greet(Channel *stub)
{
    /* QEMU serves single registers only to a client that has asked for this. */
    g_autofree char *description = ask(stub, "qXfer:features:read:target.xml:0,800");
    return description != NULL;
}

bool gdb_stub_load(Channel *stub, uint32_t address, const uint8_t *bytes, size_t size)
{
    g_autoptr(GString) packet = g_string_new("");
    for (size_t done = 0; done < size; done += LOAD_CHUNK) {
        size_t length = MIN(size - done, LOAD_CHUNK);
        g_string_printf(packet, "M%zx,%zx:", address + done, length);
        for (size_t i = 0; i < length; i++) {
            g_string_append_printf(packet, "%02x", bytes[done + i]);
        }
        g_autofree char *reply = ask(stub, packet->str);
        if (g_strcmp0(reply, "OK") != 0) {
            return false;
        }
    }
    return true;
}

void gdb_stub_continue(Channel *stub)
{
    send_packet(stub, "c");
}

void gdb_stub_stop(Channel *stub)
{
    channel_send(stub, "\x03");
    g_free(receive_packet(stub, CHANNEL_PATIENCE_MS));
}

void gdb_stub_step(Channel *stub)
{
    send_packet(stub, "s");
    g_autofree char *reply = receive_packet(stub, STEP_PATIENCE_MS);
    if (reply == NULL) {
        gdb_stub_stop(stub);
    }
}

uint64_t gdb_stub_get_register(Channel *stub, unsigned number)
{
    g_autofree char *packet = g_strdup_printf("p%x", number);
    g_autofree char *reply = ask(stub, packet);
    size_t digits = reply == NULL ? 0 : strlen(reply);
    if (digits != 8 && digits != 16) {
        return 0;
    }
    return GUINT64_SWAP_LE_BE(g_ascii_strtoull(reply, NULL, 16)) >> (64 - 4 * digits);
}

void gdb_stub_set_register(Channel *stub, unsigned number, uint64_t value)
{
    /* The low byte goes first, and QEMU takes as many bytes as the register has. */
    g_autofree char *packet =
        g_strdup_printf("P%x=%016" G_GINT64_MODIFIER "x", number, GUINT64_SWAP_LE_BE(value));
    g_free(ask(stub, packet));
}
