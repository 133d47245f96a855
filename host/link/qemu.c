#include "link/qemu.h"

#include "link/child.h"
#include "link/child_log.h"
#include "link/qemu_plugin.h"
#include "link/qemu_sleep.h"
#include "link/qtest.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM "qemu-system-arm"
#define QTEST_FD 3

/* Without -icount, interrupts land only between blocks of code, and no two runs agree. */
#define COMMAND                                                                                    \
    PROGRAM                                                                                        \
    " -accel tcg -icount shift=5,sleep=off -display none -monitor none -nic none "                 \
    "-chardev stdio,id=console,mux=on,signal=off -serial chardev:console "                         \
    "-semihosting-config enable=on,target=native,chardev=console "                                 \
    "-qtest chardev:qtest -qtest-log none -chardev socket,id=qtest,fd=" G_STRINGIFY(QTEST_FD)

static const uint8_t PLUGIN[] = {
#include "qemu_plugin.inc"
};

struct Qemu {
    Link link;
    GSubprocess *process;
    ChildLog *log;
    Channel *qtest;
    Channel *plugin;
    bool held;
    uint64_t instructions;
};

static bool read_memory(Link *link, uint32_t address, uint32_t *words, size_t count, GError **error)
{
    if (!qtest_read(((Qemu *)link)->qtest, address, words, count * sizeof *words)) {
        return link_fail(error, G_IO_ERROR_CLOSED, "QEMU stopped answering; try the run again");
    }
    for (size_t i = 0; i < count; i++) {
        words[i] = GUINT32_FROM_LE(words[i]);
    }
    return true;
}

/* In QEMU's options, a comma in a value is written twice. */
static char *option(const char *before, const char *value, const char *after)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, ",", ",,", 0);
    return g_strconcat(before, escaped->str, after, NULL);
}

static GStrv make_command(const QemuSetup *setup, const char *plugin_path)
{
    g_autofree char *hold_at = g_strdup_printf("," QEMU_PLUGIN_HOLD_AT "%x", setup->hold_address);
    g_autofree char *plugin = option("file=", plugin_path, hold_at);
    g_autofree char *machine = option("type=", setup->machine, "");
    g_auto(GStrv) fixed = g_strsplit(COMMAND, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)fixed);
    g_strv_builder_add_many(builder, "-M", machine, "-kernel", setup->elf, "-plugin", plugin, NULL);
    if (setup->may_sleep) {
        g_strv_builder_add_many(builder, "-netdev", "hubport,id=idle,hubid=1", "-object",
                                "filter-buffer,id=timer,netdev=idle,interval=" QEMU_SLEEP_TIMER_US,
                                NULL);
    }
    return g_strv_builder_end(builder);
}

static char *unpack_plugin(GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("fwprof-XXXXXX.so", &path, error);
    if (fd < 0) {
        return NULL;
    }
    close(fd);
    if (!g_file_set_contents_full(path, (const char *)PLUGIN, sizeof PLUGIN,
                                  G_FILE_SET_CONTENTS_NONE, 0600, error)) {
        g_remove(path);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static bool spawn(Qemu *qemu, const QemuSetup *setup, const char *plugin_path, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = child_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    qemu->log = child_log_new(launcher, error);
    if (qemu->log == NULL) {
        return false;
    }
    g_subprocess_launcher_take_stdout_fd(launcher, dup(STDERR_FILENO));
    qemu->qtest = channel_to_child(launcher, QTEST_FD);
    qemu->plugin = channel_to_child(launcher, QEMU_PLUGIN_FD);
    g_auto(GStrv) command = make_command(setup, plugin_path);
    qemu->process = g_subprocess_launcher_spawnv(launcher, (const char **)command, NULL);
    g_subprocess_launcher_close(launcher);
    return qemu->process != NULL ||
           link_fail(error, G_IO_ERROR_NOT_FOUND,
                     "cannot start " PROGRAM "; install it, and put it on the PATH");
}

/* What QEMU itself said that was no warning, or NULL. */
static char *complaint(const Qemu *qemu)
{
    g_auto(GStrv) lines = child_log_lines(qemu->log);
    for (char **line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "qemu") && strstr(*line, "warning:") == NULL &&
            strchr(*line, ' ') != NULL) {
            return g_strdup(strchr(*line, ' ') + 1);
        }
    }
    return NULL;
}

Qemu *qemu_start(const QemuSetup *setup, GError **error)
{
    g_autofree char *plugin_path = unpack_plugin(error);
    if (plugin_path == NULL) {
        return NULL;
    }
    Qemu *qemu = g_new0(Qemu, 1);
    qemu->link.read = read_memory;
    bool spawned = spawn(qemu, setup, plugin_path, error);
    bool running = spawned && qemu_go(qemu, 0, CHANNEL_PATIENCE_MS) == QEMU_HELD;
    g_remove(plugin_path);
    if (running) {
        return qemu;
    }
    if (spawned) {
        child_stop(qemu->process);
        g_autofree char *reason = complaint(qemu);
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_FAILED,
            "QEMU cannot run this firmware on \"%s\" (%s); give --board the machine that it "
            "was built for, from `" PROGRAM " -M help`",
            setup->machine, reason != NULL ? reason : "no instruction ran");
    }
    qemu_free(qemu);
    return NULL;
}

Link *qemu_link(Qemu *qemu)
{
    return &qemu->link;
}

QemuEvent qemu_go(Qemu *qemu, uint64_t until, int timeout_ms)
{
    if (qemu->held) {
        channel_send(qemu->plugin, "%" PRIu64 "\n", until);
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *count = channel_receive(qemu->plugin, '\n', timeout_ms, &error);
    qemu->held = count != NULL;
    if (count == NULL) {
        return error->code == G_IO_ERROR_TIMED_OUT ? QEMU_QUIET : QEMU_ENDED;
    }
    qemu->instructions = g_ascii_strtoull(count, NULL, 10);
    return QEMU_HELD;
}

uint64_t qemu_instructions(const Qemu *qemu)
{
    return qemu->instructions;
}

bool qemu_check_end(Qemu *qemu, GError **error)
{
    g_subprocess_wait(qemu->process, NULL, NULL);
    g_autofree char *reason = complaint(qemu);
    if (!g_subprocess_get_if_exited(qemu->process)) {
        return link_fail(error, G_IO_ERROR_FAILED,
                         "the firmware crashed (%s); check that --board is the machine that it was "
                         "built for",
                         reason != NULL ? reason : "QEMU was killed");
    }
    return child_status(qemu->process) == 0 ||
           link_fail(error, G_IO_ERROR_FAILED,
                     "the firmware exited with status %d; find out why before trusting its profile",
                     child_status(qemu->process));
}

char *qemu_firmware_errors(const Qemu *qemu)
{
    GString *text = g_string_new("");
    g_auto(GStrv) lines = child_log_lines(qemu->log);
    for (char **line = lines; *line != NULL && !g_str_has_prefix(*line, "qemu: fatal"); line++) {
        if (**line != '\0' && !g_str_has_prefix(*line, "qemu")) {
            g_string_append_printf(text, "%s\n", *line);
        }
    }
    return g_string_free(text, FALSE);
}

void qemu_free(Qemu *qemu)
{
    if (qemu->process != NULL) {
        g_subprocess_force_exit(qemu->process);
        g_subprocess_wait(qemu->process, NULL, NULL);
        g_object_unref(qemu->process);
    }
    g_clear_pointer(&qemu->qtest, channel_free);
    g_clear_pointer(&qemu->plugin, channel_free);
    g_clear_pointer(&qemu->log, child_log_free);
    g_free(qemu);
}
