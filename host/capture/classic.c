#include "capture/classic.h"

#include "capture/bsd.h"
#include "capture/gmon.h"
#include "capture/mon.h"
#include "model/error.h"

/* Arcs that are checked against the program. A different build fails on nearly all of them. */
#define ARCS_CHECKED 256

static bool read_any(BytesReader *reader, Program *program, Profile *profile, GError **error)
{
    if (gmon_recognise(*reader)) {
        return gmon_read(reader, program, profile, error);
    }
    if (bsd_recognise(*reader, program)) {
        return bsd_read(reader, program, profile, error);
    }
    if (mon_recognise(*reader, program)) {
        return mon_read(reader, profile, error);
    }
    return model_fail(error,
                      "it is %s; give a capture, a dump, a gmon.out or a mon.out of this program",
                      reader->size == 0 ? "empty" : "not a profile, or is cut off");
}

/* The hook runs early in a function, and tools that sum files write the function's start. */
static bool arc_fits(const Program *program, const ProfileArc *arc)
{
    uint32_t index = program_function_at(program, arc->self);
    if (index == PROGRAM_NONE) {
        return false;
    }
    const ProgramFunction *callee = program_function(program, index);
    return callee->hook_return == 0 || arc->self <= callee->hook_return + 1;
}

static bool arcs_fit(const Program *program, const GArray *arcs)
{
    guint step = arcs->len / ARCS_CHECKED + 1;
    int balance = 0;
    for (guint i = 0; i < arcs->len; i += step) {
        balance += arc_fits(program, &g_array_index(arcs, ProfileArc, i)) ? 1 : -1;
    }
    return balance >= 0;
}

static bool histograms_fit(const Program *program, const GArray *histograms)
{
    for (guint i = 0; i < histograms->len; i++) {
        const ProfileHistogram *histogram = &g_array_index(histograms, ProfileHistogram, i);
        ProgramSpan span = program_span_at(program, histogram->low);
        if (span.index != PROGRAM_NONE || span.end < histogram->high) {
            return true;
        }
    }
    return histograms->len == 0;
}

Profile *classic_read(GBytes *bytes, Program *program, GError **error)
{
    BytesReader reader = bytes_reader_of(bytes);
    reader.big_endian = program->big_endian;
    g_autoptr(Profile) profile = profile_new();
    if (!read_any(&reader, program, profile, error)) {
        return NULL;
    }
    if (!gmon_is_ours(reader) &&
        !(histograms_fit(program, profile->histograms) && arcs_fit(program, profile->arcs))) {
        model_fail(error,
                   "its addresses do not fit %s, so it is from a different program; "
                   "give the ELF file that ran",
                   program->path);
        return NULL;
    }
    profile->counts_calls = profile->arcs->len > 0;
    /* A C library's one histogram covers all the code. A probe's, which comes with no calls, covers
     * just what it happened to sample. */
    if (!gmon_is_ours(reader) && profile->counts_calls && profile->histograms->len == 1) {
        const ProfileHistogram *only = &g_array_index(profile->histograms, ProfileHistogram, 0);
        profile->code = (ProgramSpan){only->low, only->high, 0};
    }
    return g_steal_pointer(&profile);
}
