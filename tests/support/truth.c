#include "support/truth.h"

#include "support/check.h"

#include <math.h>

static const RigFunction *function_of(const Truth *truth, guint index)
{
    return &g_array_index(truth->counts->functions, RigFunction, index);
}

static bool is_unsampled(const RigFunction *function)
{
    return g_str_has_prefix(function->name, "fwprof_") ||
           g_str_equal(function->name, "SysTick_Handler");
}

Truth *truth_measure_with(RigRun run)
{
    run.count = true;
    command_do("rm -f profile.fwdump");
    g_autoptr(Command) result = rig_run_with(&run);
    assert_int_equal(result->status, 0);
    Truth *truth = g_new0(Truth, 1);
    truth->printed = g_steal_pointer(&result->err);
    truth->counts = rig_counts_read(RIG_DEFAULT_ELF);
    truth->report = reports_json("flat --elf " RIG_DEFAULT_ELF " profile.fwdump");
    truth->instructions = truth->counts->total;
    for (guint i = 0; i < truth->counts->functions->len; i++) {
        const RigFunction *function = function_of(truth, i);
        truth->instructions -= is_unsampled(function) ? function->instructions : 0;
    }
    return truth;
}

static double share_of(const Truth *truth, const char *function, uint64_t instructions)
{
    if (truth->waiting == NULL) {
        return 100.0 * (double)instructions / (double)truth->instructions;
    }
    if (g_str_equal(function, truth->waiting)) {
        instructions += truth->counts->total - truth->instructions;
    }
    return 100.0 * (double)instructions / (double)truth->counts->total;
}

double truth_share(const Truth *truth, const char *function)
{
    return share_of(truth, function, rig_counts_in(truth->counts, function));
}

double truth_sampled_share(const Truth *truth, const char *key, const char *value)
{
    return 100 * reports_self_where(truth->report, key, value) /
           reports_number(truth->report, "samples");
}

/* The samples of the rows in a function's extent, which may hold other entry points. */
static double sampled_in(const Truth *truth, const RigFunction *function, double *error)
{
    double samples = 0;
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(truth->report, "functions"), index, row)
    {
        const json_t *start = json_object_get(row, "address");
        if (json_is_integer(start) && json_integer_value(start) >= function->start &&
            json_integer_value(start) < function->end) {
            samples += reports_number(row, "self");
            *error = hypot(*error, reports_number(row, "error"));
        }
    }
    return samples;
}

TruthErrors truth_errors(const Truth *truth)
{
    TruthErrors errors = {0};
    double points = 100 / reports_number(truth->report, "samples");
    for (guint i = 0; i < truth->counts->functions->len; i++) {
        const RigFunction *function = function_of(truth, i);
        if (is_unsampled(function)) {
            continue;
        }
        double bar = 0;
        double sampled = sampled_in(truth, function, &bar) * points;
        double share = share_of(truth, function->name, function->instructions);
        errors.worst = MAX(errors.worst, fabs(sampled - share));
        if (sampled > 0 && MAX(share, sampled) >= 1) {
            errors.rows++;
            errors.covered += fabs(sampled - share) <= bar * points;
        }
    }
    return errors;
}

double truth_distinct_addresses(const Truth *truth)
{
    double chance = reports_number(truth->report, "samples") / (double)truth->instructions;
    double distinct = 0;
    for (guint i = 0; i < truth->counts->functions->len; i++) {
        const RigFunction *function = function_of(truth, i);
        for (uint32_t at = function->start; at < function->end && !is_unsampled(function);
             at += 2) {
            distinct -= expm1(-chance * (double)rig_counts_at(truth->counts, at));
        }
    }
    return distinct;
}

void truth_free(Truth *truth)
{
    rig_counts_free(truth->counts);
    json_decref(truth->report);
    g_free(truth->printed);
    g_free(truth);
}
