#include "debug_port/target.h"

#include "debug_port/bkpt_trap.h"
#include "link/child.h"

#include <glib-unix.h>

static gboolean on_trap(int fd G_GNUC_UNUSED, GIOCondition condition, gpointer data)
{
    Target *target = data;
    if (condition & G_IO_HUP) {
        target->trap_watch = 0;
        return G_SOURCE_REMOVE;
    }
    for (;;) {
        g_autofree char *report = channel_receive(target->trap, '\n', 0, NULL);
        if (report == NULL) {
            return G_SOURCE_CONTINUE;
        }
        char *rest = NULL;
        uint32_t start = (uint32_t)g_ascii_strtoull(report, &rest, 16);
        core_reach_bkpt(&target->core, start, (uint32_t)g_ascii_strtoull(rest, NULL, 16));
    }
}

static bool start_machine(Target *target, const char *elf, uint32_t seed, GError **error)
{
    const char *arguments[] = {"-plugin", BUILD_ROOT "/qemu/bkpt_trap.so", NULL};
    MachineSetup setup = {.board = target->board, .elf = elf, .seed = seed, .arguments = arguments};
    g_autoptr(GSubprocessLauncher) launcher = child_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    target->trap = channel_to_child(launcher, BKPT_TRAP_FD);
    target->machine = machine_start(&setup, launcher, error);
    return target->machine != NULL;
}

Target *target_start(const char *board, const char *elf, uint32_t seed, GError **error)
{
    g_autoptr(Target) target = g_new0(Target, 1);
    target->board = board_load(board, error);
    if (target->board == NULL || !start_machine(target, elf, seed, error)) {
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc): g_autoptr frees it */
    }
    target->debug.core = &target->core;
    target->bus =
        (Bus){.board = target->board, .machine = target->machine, .debug = &target->debug};
    target->dap.bus = &target->bus;
    target->swd.dap = &target->dap;
    target->trap_watch = g_unix_fd_add(channel_fd(target->trap), G_IO_IN, on_trap, target);
    core_start(&target->core, target->machine);
    return g_steal_pointer(&target);
}

void target_free(Target *target)
{
    g_clear_handle_id(&target->trap_watch, g_source_remove);
    g_clear_pointer(&target->machine, machine_free);
    g_clear_pointer(&target->trap, channel_free);
    g_clear_pointer(&target->board, board_free);
    g_free(target);
}
