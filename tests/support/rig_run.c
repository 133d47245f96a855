#include "support/rig.h"

#include "link/child.h"
#include "machine/elf_file.h"
#include "machine/gdb_stub.h"
#include "machine/machine.h"
#include "support/check.h"

#include <glib/gstdio.h>

#define DEFAULT_SECONDS 60

static void append_ranges(GString *option, const GArray *symbols, const char *pattern)
{
    for (guint i = 0; i < symbols->len; i++) {
        const ElfSymbol *symbol = &g_array_index(symbols, ElfSymbol, i);
        if (symbol->is_function && g_pattern_match_simple(pattern, symbol->name)) {
            g_string_append_printf(option, ":0x%x-0x%x", symbol->address,
                                   symbol->address + symbol->size);
        }
    }
}

static void append_episodes(GString *option, const char *elf, const char *episodes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ElfFile) file = elf_file_open(elf, &error);
    rig_assert_no_error(error);
    g_autoptr(GArray) symbols = elf_file_symbols(file);
    g_auto(GStrv) kinds = g_strsplit(episodes, " ", -1);
    for (char **kind = kinds; *kind != NULL; kind++) {
        g_auto(GStrv) patterns = g_strsplit(*kind, ":", -1);
        g_string_append_printf(option, ",episode=0x%x", rig_symbol(elf, patterns[0]));
        for (char **pattern = patterns; *pattern != NULL; pattern++) {
            append_ranges(option, symbols, *pattern);
        }
    }
}

/* Also removes the last result, so that it cannot pass for the next. */
static char *prepare_counter(const char *elf, const char *episodes)
{
    g_autofree char *path = g_strconcat(elf, ".counts", NULL);
    g_remove(path);
    GString *option = g_string_new(BUILD_ROOT "/qemu/counter.so,out=");
    g_string_append(option, path);
    if (episodes != NULL) {
        append_episodes(option, elf, episodes);
    }
    return g_string_free(option, FALSE);
}

static int wait_for_exit(GSubprocess *process, double seconds)
{
    g_autoptr(GTimer) timer = g_timer_new();
    while (g_subprocess_get_identifier(process) != NULL) {
        if (g_timer_elapsed(timer, NULL) > seconds) {
            child_stop(process);
            return RIG_TIMED_OUT;
        }
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
    }
    return child_status(process);
}

Command *rig_run_with(const RigRun *run)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Board) board = board_load(run->board, &error);
    rig_assert_no_error(error);

    const char *elf = run->elf != NULL ? run->elf : RIG_DEFAULT_ELF;
    bool count = run->count || run->episodes != NULL;
    g_autofree char *plugin = count ? prepare_counter(elf, run->episodes) : NULL;
    if (run->shadow && !count) {
        plugin = g_strconcat(BUILD_ROOT "/qemu/shadow.so,elf=", elf, NULL);
    }
    const char *arguments[] = {"-semihosting-config", "enable=on,target=native,userspace=on",
                               plugin != NULL ? "-plugin" : NULL, plugin, NULL};
    g_autoptr(GSubprocessLauncher) launcher = child_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_remove("qemu.out");
    g_remove("qemu.err");
    g_subprocess_launcher_set_stdout_file_path(launcher, "qemu.out");
    g_subprocess_launcher_set_stderr_file_path(launcher, "qemu.err");
    MachineSetup setup = {.board = board, .elf = elf, .seed = run->seed, .arguments = arguments};
    g_autoptr(Machine) machine = machine_start(&setup, launcher, &error);
    rig_assert_no_error(error);

    gdb_stub_continue(machine->stub);
    Command *result = g_new0(Command, 1);
    result->status =
        wait_for_exit(machine->process, run->seconds > 0 ? run->seconds : DEFAULT_SECONDS);
    assert_true(g_file_get_contents("qemu.out", &result->out, NULL, NULL));
    assert_true(g_file_get_contents("qemu.err", &result->err, NULL, NULL));
    return result;
}
