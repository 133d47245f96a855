/* What the commands that fetch a profile share: their firmware, and what they do with the counts.
 */
#ifndef CLI_HARVEST_H
#define CLI_HARVEST_H

#include "cli/report.h"
#include "model/runtime.h"

/* Starts zeroed: g_auto(Harvest) harvest = {0}; */
typedef struct {
    ReportOptions report;
    char *capture_path;
    char *gmon_path;
    Program *program;
    RuntimeLayout layout;
} Harvest;

void harvest_clear(Harvest *harvest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harvest, harvest_clear)

/* Adds the options for files and reports to `context`, and parses. --elf is required. */
bool harvest_parse(GOptionContext *context, Harvest *harvest, int argc, char **argv,
                   GError **error);

/* Reads the ELF, and finds libfwprof in it. */
bool harvest_load(Harvest *harvest, GError **error);

/* Saves the capture and gmon.out, keeping the previous ones as .old, and prints the flat profile.
 */
bool harvest_deliver(Harvest *harvest, const Profile *profile, GError **error);

#endif
