#include "capture/counts.h"
#include "capture/dump.h"
#include "cli/commands.h"
#include "cli/dump_watch.h"
#include "cli/harvest.h"
#include "cli/options.h"
#include "cli/print.h"
#include "device/blockers.h"
#include "device/identity.h"
#include "device/snapshot.h"
#include "link/openocd.h"
#include "link/openocd_server.h"
#include "model/error.h"

#include <math.h>

enum {
    POLL_US = 50000,
    /* OpenOCD prints each call's result, so it is asked seldom. */
    POLLS_A_CALL = 40,
};

typedef struct {
    char *address;
    GPtrArray *server_arguments; /* for an OpenOCD of our own, in the order given */
    gboolean semihosting;
    char *wait_text;
    double wait_seconds;
} PullOptions;

static void pull_options_clear(PullOptions *options)
{
    g_free(options->address);
    g_free(options->wait_text);
    g_ptr_array_unref(options->server_arguments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PullOptions, pull_options_clear)

static gboolean pass_to_server(const char *name, const char *value, void *options,
                               G_GNUC_UNUSED GError **error)
{
    GPtrArray *arguments = ((PullOptions *)options)->server_arguments;
    g_ptr_array_add(arguments, g_strdup(name));
    g_ptr_array_add(arguments, g_strdup(value));
    return TRUE;
}

static bool parse(int argc, char **argv, PullOptions *options, Harvest *harvest, GError **error)
{
    void *pass = G_GNUC_EXTENSION(void *) pass_to_server;
    const GOptionEntry entries[] = {
        {"openocd", 0, 0, G_OPTION_ARG_FILENAME, &options->address,
         "The Tcl port of an OpenOCD that is running; " OPENOCD_DEFAULT_ADDRESS " unless set",
         "HOST:PORT"},
        {"file", 'f', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, pass,
         "Start OpenOCD with this script, and stop it afterwards", "CFG"},
        {"command", 'c', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, pass,
         "Give that OpenOCD this command", "COMMAND"},
        {"search", 's', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, pass,
         "Have that OpenOCD look for scripts here", "FOLDER"},
        {"semihosting", 0, 0, G_OPTION_ARG_NONE, &options->semihosting,
         "Turn semihosting on, and wait for fwprof_dump_semihosting()", NULL},
        {"for", 0, 0, G_OPTION_ARG_FILENAME, &options->wait_text,
         "Wait for that dump at most so long, such as 30s", "TIME"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        options_new("--elf FILE",
                    "Reads the profile while the core runs, saves it, and prints the flat profile.",
                    "fwprof pull --elf app.elf -f interface/stlink.cfg -f target/stm32f4x.cfg");
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, options, NULL));
    g_option_context_add_main_entries(context, entries, NULL);
    if (!harvest_parse(context, harvest, argc, argv, error) ||
        !options_parse_time("--for", options->wait_text, &options->wait_seconds, error)) {
        return false;
    }
    if (options->address != NULL && options->server_arguments->len > 0) {
        return options_fail(
            error, "--openocd names a running OpenOCD and -f starts one, so give only one of them");
    }
    return options->wait_text == NULL || options->semihosting ||
           options_fail(error, "--for goes with --semihosting");
}

/* The calls are read after the samples, which takes a few times as long as reading those alone. */
static void note_skew(const RuntimeImage *image)
{
    const double worth_noting = 0.01;
    double ticks = (double)runtime_ticks(&image->after);
    double reading = ticks - (double)runtime_ticks(&image->before);
    if (image->arcs != NULL && reading > ticks * worth_noting) {
        print_note("the firmware ran on while it was read, so calls may be up to %.0f%% ahead of "
                   "times; a longer run lessens that",
                   ceil(300 * reading / ticks));
    }
}

static Profile *read_memory(Link *link, const Harvest *harvest, GError **error)
{
    const RuntimeLayout *layout = &harvest->layout;
    g_autoptr(RuntimeImage) image = snapshot_take(link, layout, error);
    bool ticking = true;
    if (image == NULL || !identity_check_code(link, harvest->program, layout, image, error) ||
        !snapshot_check_ticking(link, layout, image, &ticking, error)) {
        return NULL;
    }
    if (!ticking) {
        print_note("no samples are being taken: the core is halted, has interrupts masked, or is "
                   "stuck in a fault or default handler; the profile ends where that began");
    }
    note_skew(image);
    return counts_to_profile(harvest->program, layout, image);
}

static Profile *await_dump(OpenOcd *openocd, const Harvest *harvest, double seconds, GError **error)
{
    if (program_symbol(harvest->program, "fwprof_dump_semihosting") == NULL) {
        model_fail(
            error,
            "%s never calls fwprof_dump_semihosting(); add the call, or leave out --semihosting",
            harvest->program->path);
        return NULL;
    }
    g_autofree char *folder = openocd_enable_semihosting(openocd, error);
    if (folder == NULL) {
        return NULL;
    }
    g_auto(DumpWatch) watch = {0};
    dump_watch_start(&watch, folder);
    print_note("waiting for the firmware to write %s", watch.path);
    g_autoptr(GTimer) timer = g_timer_new();
    for (unsigned poll = 0;; poll++) {
        /* OpenOCD ends when the firmware exits, which may be just after its dump. */
        g_autoptr(GError) lost = NULL;
        if (poll % POLLS_A_CALL == 0) {
            openocd_repeat_semihosting(openocd, &lost);
        }
        if (dump_watch_poll(&watch)) {
            /* The file is whole before it is closed. An OpenOCD that stopped in between would leave
             * the core halted. */
            openocd_finish_semihosting(openocd);
            return dump_read(watch.dump, harvest->program, error);
        }
        if (lost != NULL) {
            g_propagate_error(error, g_steal_pointer(&lost));
            return NULL;
        }
        if (g_timer_elapsed(timer, NULL) > seconds) {
            model_fail(error, "no dump came in time; check that the firmware gets as far as "
                              "fwprof_dump_semihosting()");
            return NULL;
        }
        g_usleep(POLL_US);
    }
}

static Profile *fetch(const char *address, const PullOptions *options, const Harvest *harvest,
                      GError **error)
{
    g_autoptr(OpenOcd) openocd = openocd_connect(address, error);
    if (openocd == NULL) {
        return NULL;
    }
    Link *link = openocd_link(openocd);
    if (!identity_check_runtime(link, harvest->program, &harvest->layout, error)) {
        return NULL;
    }
    Profile *profile = options->semihosting
                           ? await_dump(openocd, harvest, options->wait_seconds, error)
                           : read_memory(link, harvest, error);
    if (profile != NULL && profile->blocked > 0) {
        blockers_find(link, harvest->program, &harvest->layout, profile->blockers);
    }
    return profile;
}

static Profile *fetch_through_own_server(const PullOptions *options, const Harvest *harvest,
                                         GError **error)
{
    g_ptr_array_add(options->server_arguments, NULL);
    g_autoptr(OpenOcdServer) server =
        openocd_server_start((const char *const *)options->server_arguments->pdata, error);
    if (server == NULL) {
        return NULL;
    }
    Profile *profile = fetch(openocd_server_address(server), options, harvest, error);
    g_autofree char *complaint = openocd_server_complaint(server);
    if (profile == NULL && complaint != NULL && (*error)->domain == G_IO_ERROR) {
        g_clear_error(error);
        model_fail(error,
                   "OpenOCD cannot read the target (%s); check the probe, and that the target is "
                   "powered and awake",
                   complaint);
    }
    return profile;
}

bool command_pull(int argc, char **argv, GError **error)
{
    g_auto(PullOptions) options = {.server_arguments = g_ptr_array_new_with_free_func(g_free),
                                   .wait_seconds = INFINITY};
    g_auto(Harvest) harvest = {0};
    if (!parse(argc, argv, &options, &harvest, error) || !harvest_load(&harvest, error)) {
        return false;
    }
    const char *address = options.address != NULL ? options.address : OPENOCD_DEFAULT_ADDRESS;
    g_autoptr(Profile) profile = options.server_arguments->len > 0
                                     ? fetch_through_own_server(&options, &harvest, error)
                                     : fetch(address, &options, &harvest, error);
    return profile != NULL && harvest_deliver(&harvest, profile, error);
}
