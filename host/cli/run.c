#include "capture/counts.h"
#include "capture/dump.h"
#include "cli/commands.h"
#include "cli/dump_watch.h"
#include "cli/harvest.h"
#include "cli/options.h"
#include "cli/print.h"
#include "device/blockers.h"
#include "device/snapshot.h"
#include "link/qemu.h"
#include "link/qemu_sleep.h"
#include "model/error.h"

#include <stdio.h>

/* In emulated seconds. Firmware that dumps says itself when it is done, and may then print. */
#define DEFAULT_LIMIT 10.0
#define DEFAULT_LIMIT_WITH_DUMP 300.0
#define LIMIT_AFTER_DUMP 1.0
/* A HardFault handler gets this long to print, dump, exit or return. */
#define LIMIT_IN_FAULT 0.25

#define NVIC_IPR 0xE000E400U
#define SCB_ICSR 0xE000ED04U

enum {
    /* A crash loses at most this many instructions of the profile. */
    INSTRUCTIONS_BETWEEN_HOLDS = 1 << 20,
    /* In real time: how long a core may sleep with no sample and hardly an instruction. */
    QUIET_MS = 10000,
    QUIET_AFTER_DUMP_MS = 500,
    ICSR_ACTIVE_EXCEPTION = 0x1FF,
    HARD_FAULT_EXCEPTION = 3,
    SYSTICK_EXCEPTION = 15,
    FIRST_IRQ_EXCEPTION = 16,
};

typedef struct {
    const Harvest *harvest;
    Qemu *qemu;
    DumpWatch watch;
    double limit;
    double now;        /* emulated seconds; sleep counts only while it is sampled */
    double healthy_at; /* when `trouble` was last NULL */
    const char *trouble;
    RuntimeImage *image; /* the latest, or NULL with the reason in `no_image` */
    GError *no_image;
    GPtrArray *blockers;
    uint64_t blocked_ticks;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->qemu, qemu_free);
    dump_watch_clear(&run->watch);
    g_clear_pointer(&run->image, runtime_image_free);
    g_clear_error(&run->no_image);
    g_ptr_array_unref(run->blockers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool may_sleep(const Program *program)
{
    for (guint i = 0; i < program->regions->len; i++) {
        const ProgramRegion *region = &g_array_index(program->regions, ProgramRegion, i);
        if (qemu_sleep_is_possible(region->bytes, region->end - region->start)) {
            return true;
        }
    }
    return false;
}

/* What is wrong if the core stays in the handler that it is in, or NULL. Most start-up files meet a
 * fault, or an interrupt that has no handler, with an endless loop. */
static const char *trouble_of(const Run *run, Link *link)
{
    uint32_t icsr = 0;
    link_read(link, SCB_ICSR, &icsr, sizeof icsr, NULL);
    uint32_t active = icsr & ICSR_ACTIVE_EXCEPTION;
    if (active == HARD_FAULT_EXCEPTION) {
        return "the firmware crashed, and is in its HardFault handler; check that --board is the "
               "machine that it was built for";
    }
    const struct fwprof_clock *clock = &run->harvest->layout.clock;
    uint32_t sampler = clock->timer == RUNTIME_SYSTICK
                           ? SYSTICK_EXCEPTION
                           : FIRST_IRQ_EXCEPTION + clock->priority - NVIC_IPR;
    if (active == sampler && run->image != NULL && runtime_ticks(&run->image->after) == 0) {
        return "the timer's interrupt does not reach the sampler; give FWPROF_CLOCK_ the name that "
               "the vector table has for its handler";
    }
    return NULL;
}

/* Any hold may be the last, since the firmware may exit or crash. */
static void look(Run *run)
{
    const Harvest *harvest = run->harvest;
    Link *link = qemu_link(run->qemu);
    g_clear_pointer(&run->image, runtime_image_free);
    g_clear_error(&run->no_image);
    run->image = snapshot_take(link, &harvest->layout, &run->no_image);
    run->now = MAX(run->now, (double)qemu_instructions(run->qemu) / QEMU_INSTRUCTIONS_A_SECOND);
    if (run->image != NULL) {
        const struct fwprof_state *state = &run->image->after;
        run->now = MAX(run->now, (double)runtime_ticks(state) / state->timer_hz);
        /* Each time that the blocked time has doubled is often enough. */
        if (runtime_counter(state, FWPROF_BLOCKED) > 2 * run->blocked_ticks) {
            run->blocked_ticks = runtime_counter(state, FWPROF_BLOCKED);
            blockers_find(link, harvest->program, &harvest->layout, run->blockers);
        }
    }
    run->trouble = trouble_of(run, link);
    run->healthy_at = run->trouble != NULL ? run->healthy_at : run->now;
}

static QemuEvent run_to_end(Run *run)
{
    QemuEvent event = QEMU_HELD;
    for (look(run);
         event == QEMU_HELD && run->now < MIN(run->limit, run->healthy_at + LIMIT_IN_FAULT);) {
        double until = MIN((double)qemu_instructions(run->qemu) + INSTRUCTIONS_BETWEEN_HOLDS,
                           run->limit * QEMU_INSTRUCTIONS_A_SECOND + 1);
        event =
            qemu_go(run->qemu, (uint64_t)until, run->watch.dump ? QUIET_AFTER_DUMP_MS : QUIET_MS);
        if (event != QEMU_ENDED) {
            look(run);
        }
        if (dump_watch_poll(&run->watch)) {
            run->limit = MIN(run->limit, run->now + LIMIT_AFTER_DUMP);
        }
    }
    return event;
}

static bool check_end(const Run *run, QemuEvent event, GError **error)
{
    if (event == QEMU_ENDED) {
        return qemu_check_end(run->qemu, error);
    }
    return run->trouble == NULL || run->watch.dump != NULL || model_fail(error, "%s", run->trouble);
}

static Profile *take_profile(Run *run, GError **error)
{
    const Harvest *harvest = run->harvest;
    Profile *profile = NULL;
    if (run->watch.dump != NULL) {
        profile = dump_read(run->watch.dump, harvest->program, error);
    } else if (run->image != NULL) {
        profile = counts_to_profile(harvest->program, &harvest->layout, run->image);
    } else {
        g_propagate_error(error, g_steal_pointer(&run->no_image));
    }
    if (profile != NULL) {
        profile->emulated = true;
        g_ptr_array_extend(profile->blockers, run->blockers, (GCopyFunc)(GCallback)g_strdup, NULL);
    }
    return profile;
}

static bool emulate(Harvest *harvest, const char *board, double limit, GError **error)
{
    const Program *program = harvest->program;
    const ProgramSymbol *chores = program_symbol(program, "fwprof_do_chores");
    QemuSetup setup = {.machine = board,
                       .elf = program->path,
                       .hold_address = chores != NULL ? (uint32_t)chores->address & ~1U : 0,
                       .may_sleep = may_sleep(program)};
    g_auto(Run) run = {
        .harvest = harvest, .limit = limit, .blockers = g_ptr_array_new_with_free_func(g_free)};
    dump_watch_start(&run.watch, ".");
    run.qemu = qemu_start(&setup, error);
    if (run.qemu == NULL) {
        return false;
    }
    QemuEvent event = run_to_end(&run);
    g_autofree char *firmware_errors = qemu_firmware_errors(run.qemu);
    (void)fputs(firmware_errors, stderr);
    g_autoptr(GError) failure = NULL;
    bool ended_well = check_end(&run, event, &failure);
    g_autoptr(Profile) profile = take_profile(&run, ended_well ? error : NULL);
    if (profile != NULL && ended_well && event != QEMU_ENDED && run.watch.dump == NULL) {
        print_note(event == QEMU_QUIET
                       ? "stopped the firmware, asleep for good after %.3g s of emulated time"
                       : "stopped the firmware after %.3g s of emulated time; --for sets that",
                   run.now);
    }
    if (profile != NULL && !harvest_deliver(harvest, profile, error)) {
        return false;
    }
    if (!ended_well) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return ended_well && profile != NULL;
}

bool command_emulate(int argc, char **argv, GError **error)
{
    g_auto(Harvest) harvest = {0};
    g_autofree char *board = NULL;
    g_autofree char *limit_text = NULL;
    const GOptionEntry entries[] = {
        {"board", 0, 0, G_OPTION_ARG_FILENAME, &board, "QEMU's machine, such as mps2-an385",
         "NAME"},
        {"for", 0, 0, G_OPTION_ARG_FILENAME, &limit_text,
         "Stop after so much emulated time: 10s unless set, or 5m if the firmware dumps", "TIME"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = options_new(
        "--elf FILE --board NAME",
        "Runs the firmware under QEMU until it exits, dumps or runs out of time. Saves its\n"
        "profile, and prints the flat profile. Semihosting is on, which lets the firmware read\n"
        "and write your files.",
        "fwprof run --elf app.elf --board mps2-an385 --for 2s");
    g_option_context_add_main_entries(context, entries, NULL);
    double limit = 0;
    if (!harvest_parse(context, &harvest, argc, argv, error) ||
        !options_parse_time("--for", limit_text, &limit, error) ||
        (board == NULL && !options_fail(error, "--board must name one of QEMU's machines")) ||
        !harvest_load(&harvest, error)) {
        return false;
    }
    if (limit_text == NULL) {
        bool dumps = program_symbol(harvest.program, "fwprof_dump_semihosting") != NULL;
        limit = dumps ? DEFAULT_LIMIT_WITH_DUMP : DEFAULT_LIMIT;
    }
    return emulate(&harvest, board, limit, error);
}
