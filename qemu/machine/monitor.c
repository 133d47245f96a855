#include "machine/monitor.h"

#include <jansson.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static json_t *receive(Monitor *monitor, int timeout_ms)
{
    g_autofree char *line = channel_receive(monitor->channel, '\n', timeout_ms, NULL);
    json_t *message = line == NULL ? NULL : json_loads(line, 0, NULL);
    if (g_strcmp0(json_string_value(json_object_get(message, "event")), "RESET") == 0) {
        monitor->resets++;
    }
    return message;
}

static json_t *execute(Monitor *monitor, const char *command, const char *arguments)
{
    channel_send(monitor->channel, "{'execute': '%s', 'arguments': {%s}}\n", command, arguments);
    for (;;) {
        g_autoptr(json_t) message = receive(monitor, CHANNEL_PATIENCE_MS);
        json_t *result = json_object_get(message, "return");
        if (message == NULL || result != NULL || json_object_get(message, "error") != NULL) {
            return json_incref(result);
        }
    }
}

bool monitor_run(Monitor *monitor, const char *command, const char *arguments)
{
    g_autoptr(json_t) result = execute(monitor, command, arguments);
    return result != NULL;
}

bool monitor_greet(Monitor *monitor)
{
    return monitor_run(monitor, "qmp_capabilities", "");
}

void monitor_poll(Monitor *monitor)
{
    for (json_t *event = receive(monitor, 0); event != NULL; event = receive(monitor, 0)) {
        json_decref(event);
    }
}

bool monitor_reset(Monitor *monitor)
{
    monitor_poll(monitor);
    unsigned before = monitor->resets;
    json_t *message = execute(monitor, "system_reset", "");
    while (message != NULL && monitor->resets == before) {
        json_decref(message);
        message = receive(monitor, CHANNEL_PATIENCE_MS);
    }
    json_decref(message);
    return monitor->resets != before;
}

bool monitor_read_as_core(Monitor *monitor, uint32_t address, uint32_t *word)
{
    g_autofree char *arguments = g_strdup_printf("'command-line': 'x /1wx 0x%x'", address);
    g_autoptr(json_t) result = execute(monitor, "human-monitor-command", arguments);
    const char *found = json_is_string(result) ? strstr(json_string_value(result), ": 0x") : NULL;
    *word = found == NULL ? 0 : (uint32_t)g_ascii_strtoull(found + 1, NULL, 16);
    return found != NULL;
}
