/* Makes profiles with known answers, and reads fwprof's JSON reports on them. */
#ifndef SUPPORT_REPORTS_H
#define SUPPORT_REPORTS_H

#include "model/profile.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define REPORTS_UNCOUNTED (-1) /* `calls` is null */
#define REPORTS_ABSENT (-2)

void reports_write_file(const char *path, const char *text);

void reports_add_samples(Profile *profile, uint64_t address, uint64_t count);

/* Runs app.elf, and gives one sample for each instruction, at a million a second. If it is built
 * with -pg and call_log.c, the profile has its calls too. */
Profile *reports_run(const char *board);

/* Saves a capture, as `fwprof pull` does. */
void reports_save(const char *elf, const Profile *profile, const char *path);

/* Runs `fwprof ARGUMENTS --json`, and checks what holds for every report: `self` adds up to
 * `samples`, and each arc's ends are listed. */
json_t *reports_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

double reports_number(const json_t *object, const char *key);
const char *reports_text(const json_t *object, const char *key); /* "" for null */

/* The first row with this name, or NULL. */
json_t *reports_row(const json_t *report, const char *name);

/* The samples of all the rows whose `key` is `value`. */
double reports_self_where(const json_t *report, const char *key, const char *value);
#define reports_self(report, name) reports_self_where(report, "name", name)

/* NULL if there is none. */
json_t *reports_arc(const json_t *report, const char *caller, const char *callee);

/* The `calls` of a row or arc, which may be NULL. */
int64_t reports_calls(const json_t *object);

#endif
