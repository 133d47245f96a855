#include "model/report.h"

#include <math.h>

#define Z_95 1.96

const char *flat_grain_name(FlatGrain grain)
{
    static const char *const NAMES[] = {
        [FLAT_BY_FUNCTION] = "function",
        [FLAT_BY_LINE] = "line",
        [FLAT_BY_FILE] = "file",
        [FLAT_BY_ADDRESS] = "address",
    };
    return NAMES[grain];
}

Flat *flat_new(const Program *program, const Profile *profile, FlatGrain grain)
{
    Flat *flat = g_new(Flat, 1);
    *flat = (Flat){
        .program = program,
        .profile = profile,
        .grain = grain,
        .rows = g_array_sized_new(FALSE, FALSE, sizeof(FlatRow), program->functions->len + 8),
        .samples = profile_sample_count(profile),
        .period = profile_period(profile),
        .interrupt = PROGRAM_NONE,
        .unknown_caller = PROGRAM_NONE,
        .strings = g_string_chunk_new(1024),
    };
    return flat;
}

void flat_free(Flat *flat)
{
    g_array_unref(flat->rows);
    g_string_chunk_free(flat->strings);
    g_free(flat);
}

double flat_error(const Flat *flat, const FlatRow *row)
{
    if (flat->samples == 0) {
        return 0;
    }
    double binomial = row->self * MAX(0, 1 - row->self / (double)flat->samples);
    return Z_95 * sqrt(binomial * (1 + flat->profile->extra_variance) + row->table_variance);
}

void graph_free(Graph *graph)
{
    g_free(graph->nodes);
    g_array_unref(graph->arcs);
    g_free(graph->callers);
    g_array_unref(graph->cycles);
    g_free(graph->members);
    g_free(graph);
}

void selection_free(Selection *selection)
{
    g_array_unref(selection->ids);
    g_free(selection->ignored);
    g_free(selection);
}
