#include "support/reports.h"

#include "cli/inputs.h"
#include "support/check.h"
#include "support/rig.h"
#include "symbols/symbols.h"

#include <string.h>

void reports_write_file(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

void reports_add_samples(Profile *profile, uint64_t address, uint64_t count)
{
    ProfileSample sample = {.address = address, .count = count};
    g_array_append_val(profile->samples, sample);
    profile->seconds += (double)count / 1e6;
}

static void add_logged_calls(Profile *profile, char *log)
{
    for (char *at = log; (at = strstr(at, "call ")) != NULL;) {
        ProfileArc arc = {.from = g_ascii_strtoull(at + strlen("call "), &at, 16) & ~1U};
        arc.self = g_ascii_strtoull(at, &at, 16) & ~1U;
        arc.count = g_ascii_strtoull(at, &at, 16);
        g_array_append_val(profile->arcs, arc);
        profile->counts_calls = true;
    }
}

Profile *reports_run(const char *board)
{
    g_autoptr(Command) run = rig_run(.board = board, .count = true);
    assert_int_equal(run->status, 0);
    g_autoptr(RigCounts) counts = rig_counts_read(RIG_DEFAULT_ELF);
    Profile *profile = profile_new();
    for (guint i = 0; i < counts->functions->len; i++) {
        const RigFunction *function = &g_array_index(counts->functions, RigFunction, i);
        for (uint32_t at = function->start; function->instructions > 0 && at < function->end;
             at += 2) {
            uint64_t count = rig_counts_at(counts, at);
            if (count > 0) {
                reports_add_samples(profile, at, count);
            }
        }
    }
    profile->emulated = true;
    add_logged_calls(profile, run->err);
    return profile;
}

void reports_save(const char *elf, const Profile *profile, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = symbols_load(elf, PROGRAM_BASICS, &error);
    rig_assert_no_error(error);
    g_autoptr(GBytes) bytes = inputs_make_capture(program, profile, &error);
    rig_assert_no_error(error);
    assert_true(g_file_set_contents(path, g_bytes_get_data(bytes, NULL),
                                    (gssize)g_bytes_get_size(bytes), NULL));
}

double reports_number(const json_t *object, const char *key)
{
    if (!json_is_number(json_object_get(object, key))) {
        fail_msg("there is no number called %s", key);
    }
    return json_number_value(json_object_get(object, key));
}

const char *reports_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static json_t *find(const json_t *report, const char *array, const char *key, const json_t *value)
{
    const json_t *items = json_object_get(report, array);
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (json_equal(json_object_get(json_array_get(items, i), key), value)) {
            return json_array_get(items, i);
        }
    }
    return NULL;
}

static const char *name_at_end(const json_t *report, const json_t *arc, const char *end)
{
    const json_t *id = json_object_get(arc, end);
    const json_t *row = find(report, "functions", "id", id);
    row = row != NULL ? row : find(report, "neighbours", "id", id);
    assert_non_null(row);
    return reports_text(row, "name");
}

json_t *reports_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *output = command_output("fwprof %s --json", words);
    json_t *report = json_loads(output, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(report);
    assert_near(reports_number(report, "schema"), 1, 0);
    double samples = reports_number(report, "samples");
    assert_near(reports_self_where(report, NULL, NULL), samples, samples * 1e-9);
    reports_arc(report, "", "");
    return report;
}

json_t *reports_row(const json_t *report, const char *name)
{
    g_autoptr(json_t) value = json_string(name);
    return find(report, "functions", "name", value);
}

double reports_self_where(const json_t *report, const char *key, const char *value)
{
    const json_t *rows = json_object_get(report, "functions");
    double self = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (key == NULL || strcmp(reports_text(row, key), value) == 0) {
            self += reports_number(row, "self");
        }
    }
    return self;
}

json_t *reports_arc(const json_t *report, const char *caller, const char *callee)
{
    const json_t *arcs = json_object_get(report, "arcs");
    for (size_t i = 0; i < json_array_size(arcs); i++) {
        json_t *arc = json_array_get(arcs, i);
        const char *from = name_at_end(report, arc, "caller");
        const char *to = name_at_end(report, arc, "callee");
        if (strcmp(from, caller) == 0 && strcmp(to, callee) == 0) {
            return arc;
        }
    }
    return NULL;
}

int64_t reports_calls(const json_t *object)
{
    if (object == NULL) {
        return REPORTS_ABSENT;
    }
    return json_is_null(json_object_get(object, "calls"))
               ? REPORTS_UNCOUNTED
               : (int64_t)reports_number(object, "calls");
}
