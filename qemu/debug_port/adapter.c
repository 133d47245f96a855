#include "debug_port/adapter.h"

#include "model/error.h"

#include <errno.h>
#include <glib-unix.h>
#include <pty.h>
#include <string.h>

enum {
    ENTER_BINARY_MODE = 0x00,
    ENTER_RAW_WIRE = 0x05,
    READ_BYTE = 0x06,
    READ_BIT = 0x07,
    LEAVE_BINARY_MODE = 0x0F,
    WRITE_BYTES = 0x10, /* plus the count less one, as is the next */
    CLOCK_TICKS = 0x20,
    DONE = 0x01,
};

/* What OpenOCD always sends after the acknowledgement of a read. Answering before it is sent
 * saves one of a word's two round trips. */
static const uint8_t read_data_commands[] = {
    READ_BYTE, READ_BYTE, READ_BYTE, READ_BYTE, READ_BIT, CLOCK_TICKS + 1,
};

struct Adapter {
    Swd *swd;
    int master;
    int slave; /* held open, so that the terminal outlasts each OpenOCD */
    char *path;
    guint watch;
    unsigned bytes_to_write;
    size_t answered_early;
    GString *answer;
};

static uint8_t shift(Adapter *adapter, unsigned out, unsigned clocks)
{
    unsigned in = 0;
    for (unsigned i = 0; i < clocks; i++) {
        in |= (unsigned)swd_clock(adapter->swd, (out >> i) & 1) << i;
    }
    return (uint8_t)in;
}

static uint8_t run_wire_command(Adapter *adapter, uint8_t command)
{
    unsigned count = (command & 0x0FU) + 1;
    if (command == READ_BYTE || command == READ_BIT) {
        return shift(adapter, 0, command == READ_BYTE ? 8 : 1);
    }
    if ((command & 0xF0) == WRITE_BYTES) {
        adapter->bytes_to_write = count;
    } else if ((command & 0xF0) == CLOCK_TICKS) {
        shift(adapter, 0, count);
    }
    /* The rest set speeds and pins. */
    return DONE;
}

static void take_byte(Adapter *adapter, uint8_t byte)
{
    if (adapter->answered_early > 0 && byte != ENTER_BINARY_MODE) {
        adapter->answered_early--;
    } else if (adapter->bytes_to_write > 0) {
        adapter->bytes_to_write--;
        shift(adapter, byte, 8);
        g_string_append_c(adapter->answer, DONE);
    } else if (byte == ENTER_BINARY_MODE) {
        adapter->answered_early = 0;
        g_string_append(adapter->answer, "BBIO1");
    } else if (byte == ENTER_RAW_WIRE) {
        g_string_append(adapter->answer, "RAW1");
    } else if (byte != LEAVE_BINARY_MODE) {
        char reply = (char)run_wire_command(adapter, byte);
        g_string_append_c(adapter->answer, reply);
    }
}

static void answer_early(Adapter *adapter)
{
    if (adapter->swd->phase == SWD_READ_DATA && adapter->swd->clocks == 0) {
        for (size_t i = 0; i < sizeof read_data_commands; i++) {
            take_byte(adapter, read_data_commands[i]);
        }
        adapter->answered_early = sizeof read_data_commands;
    }
}

static gboolean on_input(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    Adapter *adapter = data;
    uint8_t bytes[256];
    ssize_t size = read(fd, bytes, sizeof bytes);
    g_string_truncate(adapter->answer, 0);
    for (ssize_t i = 0; i < size; i++) {
        take_byte(adapter, bytes[i]);
    }
    answer_early(adapter);
    if (adapter->answer->len > 0 && write(fd, adapter->answer->str, adapter->answer->len) < 0) {
        g_warning("cannot answer OpenOCD: %s", g_strerror(errno));
    }
    return G_SOURCE_CONTINUE;
}

Adapter *adapter_open(Swd *swd, GError **error)
{
    Adapter adapter = {.swd = swd};
    struct termios raw = {.c_cflag = CS8 | CREAD};
    if (openpty(&adapter.master, &adapter.slave, NULL, &raw, NULL) != 0) {
        model_fail(error, "cannot open a pseudo-terminal: %s", g_strerror(errno));
        return NULL;
    }
    adapter.path = g_strdup(ttyname(adapter.slave));
    adapter.answer = g_string_new("");
    Adapter *opened = g_memdup2(&adapter, sizeof adapter);
    opened->watch = g_unix_fd_add(opened->master, G_IO_IN, on_input, opened);
    return opened;
}

const char *adapter_path(const Adapter *adapter)
{
    return adapter->path;
}

void adapter_close(Adapter *adapter)
{
    g_source_remove(adapter->watch);
    close(adapter->master);
    close(adapter->slave);
    g_free(adapter->path);
    g_string_free(adapter->answer, TRUE);
    g_free(adapter);
}
