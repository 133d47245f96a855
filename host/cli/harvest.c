#include "cli/harvest.h"

#include "capture/gmon.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/print.h"
#include "model/error.h"
#include "model/file.h"
#include "symbols/symbols.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define DEFAULT_GMON "gmon.out"
#define OLD ".old"

void harvest_clear(Harvest *harvest)
{
    report_options_clear(&harvest->report);
    g_free(harvest->capture_path);
    g_free(harvest->gmon_path);
    g_clear_pointer(&harvest->program, program_free);
}

/* Before the work, which may take minutes and not be repeatable. */
static bool check_output(const char *path, const char *elf, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (file_is_same(path, elf)) {
        return options_fail(error, "%s is the ELF, and cannot be an output too", path);
    }
    bool is_device =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || g_access(is_device ? path : folder, W_OK) != 0) {
        return model_fail(error, "cannot write %s; name a file in a folder that you can write to",
                          path);
    }
    return true;
}

bool harvest_parse(GOptionContext *context, Harvest *harvest, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &harvest->capture_path,
         "Save the capture here, and not in " INPUTS_DEFAULT, "FILE"},
        {"gmon", 0, 0, G_OPTION_ARG_FILENAME, &harvest->gmon_path,
         "Save gprof's file here, and not in " DEFAULT_GMON, "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, entries, NULL);
    if (!report_parse(context, &harvest->report, &argc, &argv, error)) {
        return false;
    }
    if (argc > 1) {
        return options_fail(error, "\"%s\" is not an option; the firmware goes after --elf",
                            argv[1]);
    }
    if (harvest->report.elf == NULL) {
        return options_fail(error, "--elf must name the firmware");
    }
    if (harvest->capture_path == NULL) {
        harvest->capture_path = g_strdup(INPUTS_DEFAULT);
    }
    if (harvest->gmon_path == NULL) {
        harvest->gmon_path = g_strdup(DEFAULT_GMON);
    }
    if (file_is_same(harvest->capture_path, harvest->gmon_path)) {
        return options_fail(error, "the capture and gmon.out need a file each");
    }
    return check_output(harvest->capture_path, harvest->report.elf, error) &&
           check_output(harvest->gmon_path, harvest->report.elf, error);
}

bool harvest_load(Harvest *harvest, GError **error)
{
    harvest->program = symbols_load(harvest->report.elf, PROGRAM_EVERYTHING, error);
    if (harvest->program == NULL) {
        return false;
    }
    inputs_prepare_for_stacks(harvest->program);
    return runtime_locate(harvest->program, &harvest->layout, error);
}

/* A copy rather than a renaming, so that the file is never missing. */
static bool save_keeping_old(const char *path, GBytes *bytes, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *old_path = g_strconcat(path, OLD, NULL);
        g_autoptr(GBytes) old = file_load(path, "move it away", error);
        if (old == NULL || !file_save(old_path, old, error)) {
            return false;
        }
    }
    return file_save(path, bytes, error);
}

bool harvest_deliver(Harvest *harvest, const Profile *profile, GError **error)
{
    g_autoptr(GBytes) capture = inputs_make_capture(harvest->program, profile, error);
    if (capture == NULL || !save_keeping_old(harvest->capture_path, capture, error)) {
        return false;
    }
    g_autoptr(GBytes) gmon = gmon_write(harvest->program, profile, error);
    if (gmon == NULL || !save_keeping_old(harvest->gmon_path, gmon, error)) {
        return false;
    }
    print_note("saved %s and %s", harvest->capture_path, harvest->gmon_path);
    return report_flat(harvest->program, profile, &harvest->report, error);
}
