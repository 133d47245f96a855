#include "support/rig.h"

#include "link/child.h"
#include "support/check.h"

#include <glib/gstdio.h>
#include <string.h>

#define TCL_END "\x1a"
#define TCL_PATIENCE_SECONDS 60

/* The port is taken until the socket is released, so that two calls give two ports. */
static GSocket *reserve_port(uint16_t *port)
{
    GSocket *socket =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    assert_true(g_socket_bind(socket, any_port, FALSE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    *port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    return socket;
}

static char *choose_options(RigProbe *probe, const RigProbeSetup *setup)
{
    if (setup->adapter_only) {
        return g_strdup("--adapter-only .");
    }
    g_autoptr(GSocket) tcl = reserve_port(&probe->tcl_port);
    if (!setup->gdb) {
        return g_strdup_printf("--tcl-port %u", probe->tcl_port);
    }
    g_autoptr(GSocket) gdb = reserve_port(&probe->gdb_port);
    return g_strdup_printf("--tcl-port %u --gdb-port %u", probe->tcl_port, probe->gdb_port);
}

static void wait_until_ready(const RigProbe *probe)
{
    g_autoptr(GDataInputStream) output =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(probe->process));
    g_filter_input_stream_set_close_base_stream(G_FILTER_INPUT_STREAM(output), FALSE);
    g_autofree char *line = g_data_input_stream_read_line(output, NULL, NULL, NULL);
    if (g_strcmp0(line, "ready") != 0) {
        fail_msg("qemu/probe did not start:\n%s", command_output("cat probe.err"));
    }
}

RigProbe *rig_probe_start_with(const RigProbeSetup *setup)
{
    RigProbe *probe = g_new0(RigProbe, 1);
    g_autofree char *options = choose_options(probe, setup);
    /* What qemu/probe runs, but without its `make`, which would race with the running one. */
    g_autofree char *line = g_strdup_printf(
        "exec \"$BUILD\"/qemu/probe --elf %s --board %s --log probe.log %s 2>probe.err",
        setup->elf != NULL ? setup->elf : RIG_DEFAULT_ELF, setup->board, options);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocessLauncher) launcher = child_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    probe->process = g_subprocess_launcher_spawn(launcher, &error, "sh", "-c", line, NULL);
    rig_assert_no_error(error);
    wait_until_ready(probe);
    return probe;
}

static char *exchange(uint16_t port, const char *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, TCL_PATIENCE_SECONDS);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect_to_host(client, "127.0.0.1", port, NULL, &error);
    rig_assert_no_error(error);
    g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(connection)), request,
                              strlen(request), NULL, NULL, &error);
    rig_assert_no_error(error);
    g_autoptr(GDataInputStream) input =
        g_data_input_stream_new(g_io_stream_get_input_stream(G_IO_STREAM(connection)));
    char *reply = g_data_input_stream_read_upto(input, TCL_END, 1, NULL, NULL, &error);
    rig_assert_no_error(error);
    assert_non_null(reply);
    return reply;
}

char *rig_probe_tcl(const RigProbe *probe, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *request =
        g_strdup_printf("format %%d%%s [catch {%s} result] $result" TCL_END, script);
    g_autofree char *reply = exchange(probe->tcl_port, request);
    if (reply[0] != '0') {
        fail_msg("OpenOCD failed to run %s: %s", script, reply);
    }
    return g_strdup(reply + 1);
}

static GStrv read_log(void)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("probe.log", &text, NULL, NULL));
    return g_strsplit(text, "\n", -1);
}

unsigned rig_probe_count(const char *prefix)
{
    g_auto(GStrv) lines = read_log();
    unsigned count = 0;
    for (char **line = lines; *line != NULL; line++) {
        count += g_str_has_prefix(*line, prefix) ? 1 : 0;
    }
    return count;
}

uint64_t rig_probe_bytes_read(void)
{
    g_auto(GStrv) lines = read_log();
    uint64_t bytes = 0;
    for (char **line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "read ")) {
            bytes += g_ascii_strtoull(strrchr(*line, ' '), NULL, 10);
        }
    }
    return bytes;
}

void rig_probe_stop(RigProbe *probe)
{
    child_stop(probe->process);
    g_object_unref(probe->process);
    g_free(probe);
}
