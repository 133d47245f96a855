/* qemu/probe: OpenOCD -> adapter -> swd -> dap -> bus -> QEMU. See docs/rig.md. */
#include "debug_port/adapter.h"
#include "debug_port/journal.h"
#include "debug_port/openocd.h"
#include "debug_port/target.h"
#include "link/child.h"
#include "model/error.h"

#include <glib-unix.h>
#include <locale.h>

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

static struct {
    char *elf;
    char *board;
    int tcl_port;
    int gdb_port;
    char *log;
    char *script_folder;
    int seed;
} options;

static const GOptionEntry entries[] = {
    {"elf", 0, 0, G_OPTION_ARG_FILENAME, &options.elf, "The firmware", "FILE"},
    {"board", 0, 0, G_OPTION_ARG_FILENAME, &options.board, "A folder of boards/", "NAME"},
    {"tcl-port", 0, 0, G_OPTION_ARG_INT, &options.tcl_port, "OpenOCD's Tcl port", "N"},
    {"gdb-port", 0, 0, G_OPTION_ARG_INT, &options.gdb_port, "OpenOCD's GDB port, if any", "N"},
    {"adapter-only", 0, 0, G_OPTION_ARG_FILENAME, &options.script_folder,
     "Start no OpenOCD; write interface.cfg and target.cfg for one", "DIR"},
    {"log", 0, 0, G_OPTION_ARG_FILENAME, &options.log, "Log what the debugger does", "FILE"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Vary the junk that RAM starts with", "N"},
    G_OPTION_ENTRY_NULL,
};

static bool is_port(int number)
{
    return 0 <= number && number <= UINT16_MAX;
}

static bool parse_options(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Runs firmware under QEMU, behind OpenOCD and a simulated"
                                          " debug port, on 127.0.0.1, until SIGTERM or Ctrl-C.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error)) {
        return false;
    }
    if (argc > 1 || options.elf == NULL || options.board == NULL ||
        (options.tcl_port == 0) == (options.script_folder == NULL)) {
        return model_fail(error, "give --elf, --board, and one of --tcl-port and --adapter-only");
    }
    return (is_port(options.tcl_port) && is_port(options.gdb_port)) ||
           model_fail(error, "a port is a number from 1 to 65535");
}

static bool signalled;

static gboolean on_signal(gpointer data G_GNUC_UNUSED)
{
    signalled = true;
    return G_SOURCE_CONTINUE;
}

static void on_child_end(GObject *child G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED,
                         gpointer ended)
{
    *(bool *)ended = true;
}

/* Serves until a signal comes or a child ends. `openocd` may be NULL. */
static bool serve(GSubprocess *qemu, GSubprocess *openocd, GError **error)
{
    static bool qemu_ended;
    static bool openocd_ended;
    g_subprocess_wait_async(qemu, NULL, on_child_end, &qemu_ended);
    if (openocd != NULL) {
        g_subprocess_wait_async(openocd, NULL, on_child_end, &openocd_ended);
    }
    while (!signalled && !qemu_ended && !openocd_ended) {
        g_main_context_iteration(NULL, TRUE);
    }
    if (qemu_ended) {
        return model_fail(error, "QEMU ended with status %d", child_status(qemu));
    }
    return !openocd_ended || child_status(openocd) == 0 ||
           model_fail(error, "OpenOCD ended with status %d", child_status(openocd));
}

static bool serve_own_openocd(const Target *target, const char *terminal, GError **error)
{
    g_autoptr(GSubprocess) openocd =
        openocd_start(terminal, options.tcl_port, options.gdb_port, error);
    if (openocd == NULL) {
        return false;
    }
    bool served = serve(target->machine->process, openocd, error);
    /* Asked politely, it would wait for the adapter, which no longer answers. */
    g_subprocess_force_exit(openocd);
    g_subprocess_wait(openocd, NULL, NULL);
    return served;
}

static bool serve_any_openocd(const Target *target, const char *terminal, GError **error)
{
    if (!openocd_write_scripts(terminal, options.script_folder, error)) {
        return false;
    }
    g_print("ready\n");
    bool served = serve(target->machine->process, NULL, error);
    /* They name a terminal that may soon be someone else's. */
    openocd_remove_scripts(options.script_folder);
    return served;
}

static bool run(GError **error)
{
    g_unix_signal_add(SIGTERM, on_signal, NULL);
    g_unix_signal_add(SIGINT, on_signal, NULL);
    if (options.log != NULL && !journal_open(options.log, error)) {
        return false;
    }
    g_autoptr(Target) target =
        target_start(options.board, options.elf, (uint32_t)options.seed, error);
    g_autoptr(Adapter) adapter = target == NULL ? NULL : adapter_open(&target->swd, error);
    if (adapter == NULL) {
        return false;
    }
    return options.script_folder == NULL ? serve_own_openocd(target, adapter_path(adapter), error)
                                         : serve_any_openocd(target, adapter_path(adapter), error);
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    bool understood = parse_options(argc, argv, &error);
    if (understood && run(&error)) {
        return 0;
    }
    g_printerr("probe: %s\n", error->message);
    return understood ? EXIT_FAILED : EXIT_USAGE;
}
