#include "analysis/hits.h"

#include "model/sort.h"

#include <inttypes.h>

/* A gap between functions that is shorter than this is taken for padding, which never runs. */
#define PADDING 16
/* Unknown addresses further apart than this get rows of their own. */
#define UNKNOWN_REACH 4096

typedef struct {
    Flat *flat;
    HitFunction visit;
    void *context;
    ProgramSpan span; /* the latest one used: neighbouring buckets mostly share it */
    GArray *unknown;  /* Hit */
} Walk;

/* A slot that took its count over from others is right on average, but could be wrong by about
 * that much. Counts that came from within the row itself do no harm. */
static double table_variance(const ProfileSample *sample, ProgramSpan extent)
{
    if (sample->block == 0) {
        return sample->variance;
    }
    uint64_t start = sample->address - sample->address % sample->block;
    uint64_t inside = MIN(start + sample->block, extent.end) - MAX(start, extent.start);
    return sample->variance + sample->block_variance * MAX(0, 1 - (double)inside / sample->block);
}

void hits_add(FlatRow *row, const Hit *hit, double count, ProgramSpan extent)
{
    row->self += count;
    if (hit->sample != NULL) {
        row->table_variance += table_variance(hit->sample, extent);
    }
}

uint32_t hits_append_row(Flat *flat, FlatKind kind, const char *name, double self)
{
    FlatRow row = {.self = self,
                   .name = name,
                   .label = name,
                   .function = PROGRAM_NONE,
                   .source = PROGRAM_NONE,
                   .kind = kind};
    g_array_append_val(flat->rows, row);
    return flat->rows->len - 1;
}

static ProgramSpan span_at(Walk *walk, uint64_t address)
{
    if (address < walk->span.start || address >= walk->span.end) {
        walk->span = program_span_at(walk->flat->program, address);
    }
    return walk->span;
}

static void emit(Walk *walk, const Hit *hit)
{
    if (hit->span.index == PROGRAM_NONE) {
        g_array_append_vals(walk->unknown, hit, 1);
        return;
    }
    if (program_function(walk->flat->program, hit->span.index)->profiler) {
        walk->flat->profiler += hit->count;
    }
    walk->visit(walk->flat, hit, walk->context);
}

/* How many of the bucket's addresses from `at` on, in that address's span, can have run. A small
 * bucket that hangs over the end of the code has nothing to run there either. */
static uint64_t live_bytes(Walk *walk, uint64_t at, uint64_t start, uint64_t end)
{
    ProgramSpan span = span_at(walk, at);
    bool dead = span.index == PROGRAM_NONE &&
                (span.end - span.start < PADDING ||
                 (end - start <= PADDING && program_bytes(walk->flat->program, at, 1) == NULL));
    return dead ? 0 : MIN(span.end, end) - at;
}

static void emit_bucket(Walk *walk, uint64_t start, uint64_t end, double count)
{
    if (end <= span_at(walk, start).end) {
        emit(walk, &(Hit){start, end, count, walk->span, NULL});
        return;
    }
    uint64_t live = 0;
    for (uint64_t at = start; at < end; at = walk->span.end) {
        live += live_bytes(walk, at, start, end);
    }
    for (uint64_t at = start; at < end; at = walk->span.end) {
        uint64_t bytes = live_bytes(walk, at, start, end);
        if (bytes > 0) {
            double part = count * (double)bytes / (double)live;
            emit(walk, &(Hit){at, at + bytes, part, walk->span, NULL});
        }
    }
}

static void emit_histogram(Walk *walk, const ProfileHistogram *histogram)
{
    for (size_t i = 0; i < histogram->size; i++) {
        if (profile_count(histogram, i) != 0) {
            ProgramSpan bucket = profile_bucket(histogram, i, walk->flat->program);
            emit_bucket(walk, bucket.start, bucket.end, (double)profile_count(histogram, i));
        }
    }
}

static void name_unknown_row(Flat *flat, FlatRow *row)
{
    g_autofree char *name =
        row->end - row->start > 2
            ? g_strdup_printf("<unknown 0x%08" PRIx64 "-0x%08" PRIx64 ">", row->start, row->end - 1)
            : g_strdup_printf("<unknown 0x%08" PRIx64 ">", row->start);
    row->name = row->label = g_string_chunk_insert(flat->strings, name);
}

static void append_unknown_rows(Flat *flat, GArray *unknown)
{
    sort_by_key(unknown);
    const Hit *hits = (const Hit *)(void *)unknown->data;
    uint64_t reach = flat->grain == FLAT_BY_ADDRESS ? 0 : UNKNOWN_REACH;
    for (guint i = 0; i < unknown->len;) {
        FlatRow *row = flat_row(flat, hits_append_row(flat, FLAT_UNKNOWN, NULL, 0));
        const Hit *first = &hits[i];
        row->start = row->end = first->start;
        do {
            hits_add(row, &hits[i], hits[i].count, hits[i].span);
            row->end = MAX(row->end, hits[i].end);
            i++;
        } while (i < unknown->len && hits[i].span.start == first->span.start &&
                 hits[i].start - MIN(hits[i].start, row->end - 1) <= reach);
        name_unknown_row(flat, row);
    }
}

void hits_distribute(Flat *flat, HitFunction visit, void *context)
{
    const Profile *profile = flat->profile;
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(Hit));
    Walk walk = {.flat = flat, .visit = visit, .context = context, .unknown = unknown};
    FlatRow other_state = {0};
    for (guint i = 0; i < profile->samples->len; i++) {
        const ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, i);
        uint64_t address = MIN(sample->address, UINT64_MAX - 1);
        Hit hit = {address, address + 1, (double)sample->count, span_at(&walk, address), sample};
        if (address == PROFILE_OTHER_SECURITY_STATE) {
            hits_add(&other_state, &hit, hit.count, hit.span);
        } else if (sample->count > 0) {
            emit(&walk, &hit);
        }
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        emit_histogram(&walk, &g_array_index(profile->histograms, ProfileHistogram, i));
    }
    append_unknown_rows(flat, unknown);
    if (other_state.self > 0) {
        uint32_t id =
            hits_append_row(flat, FLAT_OTHER_STATE, "<other security state>", other_state.self);
        flat_row(flat, id)->table_variance = other_state.table_variance;
    }
    if (profile->blocked > 0) {
        hits_append_row(flat, FLAT_BLOCKED, "<blocked>", (double)profile->blocked);
    }
}
