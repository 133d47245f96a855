#include "machine/machine.h"

#include "link/qtest.h"
#include "machine/elf_file.h"
#include "machine/gdb_stub.h"
#include "machine/sleep.h"
#include "model/error.h"

#define QEMU_COMMAND                                                                               \
    "qemu-system-arm -S -accel tcg -icount shift=5,sleep=off -display none -serial null "          \
    "-chardev socket,id=qtest,fd=3 -qtest chardev:qtest -qtest-log none "                          \
    "-chardev socket,id=stub,fd=4 -gdb chardev:stub "                                              \
    "-chardev socket,id=qmp,fd=5 -mon chardev=qmp,mode=control"

static bool spawn(Machine *machine, const MachineSetup *setup, GSubprocessLauncher *launcher,
                  GError **error)
{
    machine->qtest = channel_to_child(launcher, 3);
    machine->stub = channel_to_child(launcher, 4);
    machine->monitor.channel = channel_to_child(launcher, 5);

    g_auto(GStrv) command = g_strsplit(QEMU_COMMAND, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add_many(builder, "-M", setup->board->machine, NULL);
    g_strv_builder_addv(builder, (const char **)setup->arguments);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    machine->process = g_subprocess_launcher_spawnv(launcher, (const char **)arguments, error);
    g_subprocess_launcher_close(launcher);
    return machine->process != NULL;
}

static bool fill_with_junk(Machine *machine, const Region *region, GRand *random)
{
    uint32_t junk[4096];
    for (uint64_t address = region->first; address <= region->last; address += sizeof junk) {
        for (size_t i = 0; i < G_N_ELEMENTS(junk); i++) {
            junk[i] = g_rand_int(random);
        }
        size_t size = MIN(sizeof junk, region->last - address + 1);
        if (!qtest_write(machine->qtest, (uint32_t)address, junk, size)) {
            return false;
        }
    }
    return true;
}

static bool power_on(Machine *machine, const MachineSetup *setup, GError **error)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(setup->seed);
    bool answering = monitor_greet(&machine->monitor) && gdb_stub_greet(machine->stub);
    for (guint i = 0; answering && i < setup->board->regions->len; i++) {
        const Region *region = &g_array_index(setup->board->regions, Region, i);
        answering = region->kind != REGION_RAM || fill_with_junk(machine, region, random);
    }
    return answering || model_fail(error, "QEMU did not start");
}

/* QEMU's own loaders would clear .bss, and write everything again at each reset. */
static bool flash(Machine *machine, const Board *board, const ElfFile *file, GError **error)
{
    g_autoptr(GArray) segments = elf_file_segments(file);
    for (guint i = 0; i < segments->len; i++) {
        const ElfSegment *segment = &g_array_index(segments, ElfSegment, i);
        RegionKind kind = board_region_kind(board, segment->address);
        if (kind == REGION_UNMAPPED || kind == REGION_DEVICE ||
            !gdb_stub_load(machine->stub, segment->address, segment->bytes, segment->size)) {
            return model_fail(error,
                              "%s has no memory for the %zu bytes at 0x%08x; check the board",
                              board->machine, segment->size, segment->address);
        }
    }
    return (sleep_make_punctual(&machine->monitor, file) && monitor_reset(&machine->monitor)) ||
           model_fail(error, "QEMU refused to start the board");
}

Machine *machine_start(const MachineSetup *setup, GSubprocessLauncher *launcher, GError **error)
{
    g_autoptr(ElfFile) file = elf_file_open(setup->elf, error);
    if (file == NULL) {
        return NULL;
    }
    g_autoptr(Machine) machine = g_new0(Machine, 1);
    if (!spawn(machine, setup, launcher, error) || !power_on(machine, setup, error) ||
        !flash(machine, setup->board, file, error)) {
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc): g_autoptr frees it */
    }
    return g_steal_pointer(&machine);
}

void machine_free(Machine *machine)
{
    if (machine->process != NULL) {
        g_subprocess_force_exit(machine->process);
        g_subprocess_wait(machine->process, NULL, NULL);
        g_object_unref(machine->process);
    }
    channel_free(machine->qtest);
    channel_free(machine->stub);
    channel_free(machine->monitor.channel);
    g_free(machine);
}
