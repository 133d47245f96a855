#include "debug_port/openocd.h"

#include "link/child.h"

#include <glib/gstdio.h>

#define INTERFACE_FILE "interface.cfg"
#define TARGET_FILE "target.cfg"

#define INTERFACE_SCRIPT                                                                           \
    "adapter driver buspirate\n"                                                                   \
    "buspirate port %s\n"                                                                          \
    "adapter speed 400\n"                                                                          \
    "transport select swd\n"

/* `memaccess 0` drops the idle clocks after each access. Stepping with interrupts enabled would
 * need a hardware breakpoint. */
static const char target_script[] =
    "swd newdap sim cpu -expected-id 0x2ba01477\n"
    "dap create sim.dap -chain-position sim.cpu\n"
    "target create sim.cpu cortex_m -dap sim.dap\n"
    "sim.cpu configure -event examine-end {sim.dap memaccess 0}\n"
    "cortex_m reset_config sysresetreq\n"
    "sim.cpu configure -event step-start {cortex_m maskisr steponly}\n";

/* The Tcl port opens after the last of these commands, and timers run after that. */
#define SERVER_SCRIPT                                                                              \
    "bindto 127.0.0.1\n"                                                                           \
    "telnet_port disabled\n"                                                                       \
    "tcl_port %d\n"                                                                                \
    "gdb_port %s\n"                                                                                \
    "init\n"                                                                                       \
    "if {![sim.cpu was_examined]} {shutdown error}\n"                                              \
    "after 0 {puts ready; flush stdout}\n"                                                         \
    "list\n"

GSubprocess *openocd_start(const char *terminal, int tcl_port, int gdb_port, GError **error)
{
    g_autofree char *gdb = gdb_port == 0 ? g_strdup("disabled") : g_strdup_printf("%d", gdb_port);
    g_autofree char *script = g_strdup_printf(INTERFACE_SCRIPT "%s" SERVER_SCRIPT, terminal,
                                              target_script, tcl_port, gdb);
    g_autoptr(GSubprocessLauncher) launcher = child_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    return g_subprocess_launcher_spawn(launcher, error, "openocd", "-c", script, NULL);
}

static bool write_script(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents(path, text, -1, error);
}

bool openocd_write_scripts(const char *terminal, const char *folder, GError **error)
{
    g_autofree char *interface_script = g_strdup_printf(INTERFACE_SCRIPT, terminal);
    return write_script(folder, TARGET_FILE, target_script, error) &&
           write_script(folder, INTERFACE_FILE, interface_script, error);
}

void openocd_remove_scripts(const char *folder)
{
    g_autofree char *interface = g_build_filename(folder, INTERFACE_FILE, NULL);
    g_autofree char *target = g_build_filename(folder, TARGET_FILE, NULL);
    g_remove(interface);
    g_remove(target);
}
