#include "link/openocd_server.h"

#include "link/child.h"
#include "link/child_log.h"
#include "link/link.h"

#include <string.h>
#include <unistd.h>

/* Port 0 has the system choose one, which the log then names. These come before the user's
 * scripts, since they are refused after an `init`. */
#define PORTS "bindto 127.0.0.1; gdb_port disabled; telnet_port disabled; tcl_port 0"

enum {
    START_SECONDS = 30,
    POLL_US = 10000,
};

struct OpenOcdServer {
    GSubprocess *process;
    ChildLog *log;
    char *address;
};

static char *find_address(const ChildLog *log)
{
    static const char before[] = "Listening on port ";
    g_auto(GStrv) lines = child_log_lines(log);
    for (char **line = lines; *line != NULL; line++) {
        const char *port = strstr(*line, before);
        if (port != NULL && strstr(port, " for tcl connections") != NULL) {
            return g_strdup_printf("127.0.0.1:%u",
                                   (unsigned)g_ascii_strtoull(port + strlen(before), NULL, 10));
        }
    }
    return NULL;
}

char *openocd_server_complaint(const OpenOcdServer *server)
{
    static const char label[] = "Error: ";
    g_auto(GStrv) lines = child_log_lines(server->log);
    for (char **line = lines; *line != NULL; line++) {
        const char *text = strstr(*line, label);
        if (text != NULL && text[strlen(label)] != '\0') {
            return g_strdup(text + strlen(label));
        }
    }
    return NULL;
}

static bool spawn(OpenOcdServer *server, const char *const *arguments, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = child_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    server->log = child_log_new(launcher, error);
    if (server->log == NULL) {
        return false;
    }
    g_subprocess_launcher_take_stdout_fd(launcher, dup(STDERR_FILENO));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "openocd", "-c", PORTS, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    server->process = g_subprocess_launcher_spawnv(launcher, (const char **)command, NULL);
    return server->process != NULL ||
           link_fail(error, G_IO_ERROR_NOT_FOUND,
                     "cannot start openocd; install it, and put it on the PATH");
}

static bool await_port(OpenOcdServer *server, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + START_SECONDS * G_TIME_SPAN_SECOND;
    while (g_subprocess_get_identifier(server->process) != NULL &&
           g_get_monotonic_time() < deadline) {
        server->address = find_address(server->log);
        if (server->address != NULL) {
            return true;
        }
        g_usleep(POLL_US);
    }
    g_autofree char *reason = openocd_server_complaint(server);
    return link_fail(error, G_IO_ERROR_FAILED,
                     "OpenOCD did not start (%s); check the probe, and that the same options work "
                     "with openocd itself",
                     reason != NULL ? reason : "it opened no Tcl port");
}

OpenOcdServer *openocd_server_start(const char *const *arguments, GError **error)
{
    OpenOcdServer *server = g_new0(OpenOcdServer, 1);
    if (spawn(server, arguments, error) && await_port(server, error)) {
        return server;
    }
    openocd_server_stop(server);
    return NULL;
}

const char *openocd_server_address(const OpenOcdServer *server)
{
    return server->address;
}

void openocd_server_stop(OpenOcdServer *server)
{
    if (server->process != NULL) {
        child_stop(server->process);
        g_object_unref(server->process);
    }
    g_clear_pointer(&server->log, child_log_free);
    g_free(server->address);
    g_free(server);
}
