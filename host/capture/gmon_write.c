#include "capture/gmon.h"

#include "capture/gmon_format.h"
#include "capture/records.h"
#include "model/error.h"
#include "model/sort.h"

#include <math.h>

#define LARGEST_FILE (256U << 20)
#define CELL_BYTES 2 /* the finest bucket that GNU gprof reads */
#define HISTOGRAM_HEADER_SIZE 33
#define SMALL_RECORD_SIZE 13
/* GNU gprof is slow over many records, so one fewer is worth this many more bytes. */
#define RECORD_WORTH 4096
#define MOST_CELLS_A_BUCKET 64
#define RATE_OF_NO_SAMPLES 100

typedef struct {
    GByteArray *out;
    const Program *program;
    const ProgramFunction *hook;
    uint32_t rate;
    char dimension[GMON_DIMENSION_SIZE + 1]; /* the last byte is the abbreviation */
    bool too_large;
} Writer;

typedef struct {
    uint64_t address;
    uint64_t count;
} Cell;

static void put(Writer *writer, uint64_t value, size_t width)
{
    bytes_append_uint(writer->out, value, width, writer->program->big_endian);
}

static void put_word(Writer *writer, uint64_t value)
{
    put(writer, value, writer->program->word_size);
}

static void put_text(Writer *writer, const char *text, size_t size)
{
    g_byte_array_append(writer->out, (const uint8_t *)text, (guint)size);
}

/* How many records of about `size` bytes it takes to carry `count`; 0 if there is no room. */
static uint64_t records_for(Writer *writer, uint64_t count, uint64_t limit, size_t size)
{
    uint64_t records = records_needed(count, limit);
    writer->too_large |= writer->out->len + (double)records * (double)size > LARGEST_FILE;
    return writer->too_large ? 0 : records;
}

static uint64_t largest_word(const Writer *writer)
{
    return UINT64_MAX >> (64 - 8 * writer->program->word_size);
}

static void choose_rate(Writer *writer, const Profile *profile)
{
    double period = profile_period(profile);
    bool untimed = period <= 0 && profile_sample_count(profile) > 0;
    double rate = period > 0 ? round(1 / period) : untimed ? 1 : RATE_OF_NO_SAMPLES;
    writer->rate = (uint32_t)CLAMP(rate, 1, INT32_MAX);
    bool seconds = profile->dimension[0] == '\0';
    g_strlcpy(writer->dimension,
              !seconds  ? profile->dimension
              : untimed ? "samples"
                        : "seconds",
              sizeof writer->dimension);
    writer->dimension[GMON_DIMENSION_SIZE] = (char)(seconds ? 's' : profile->dimension_letter);
}

/* Readers add up histograms of one range, which carries counts past 16 bits. */
static void put_histogram(Writer *writer, const ProfileHistogram *histogram)
{
    uint64_t repeats = records_for(writer, records_largest_bucket(histogram), UINT16_MAX,
                                   HISTOGRAM_HEADER_SIZE + histogram->size * sizeof(uint16_t));
    for (uint64_t repeat = 0; repeat < repeats; repeat++) {
        put(writer, GMON_HISTOGRAM, 1);
        put_word(writer, histogram->low);
        put_word(writer, histogram->high);
        put(writer, histogram->size, sizeof(uint32_t));
        put(writer, writer->rate, sizeof(uint32_t));
        put_text(writer, writer->dimension, sizeof writer->dimension);
        guint start = writer->out->len;
        g_byte_array_set_size(writer->out, start + (guint)(histogram->size * sizeof(uint16_t)));
        for (size_t i = 0; i < histogram->size; i++) {
            bytes_store(writer->out->data + start + i * sizeof(uint16_t),
                        records_part(profile_count(histogram, i), UINT16_MAX, repeat),
                        sizeof(uint16_t), writer->program->big_endian);
        }
    }
}

static void put_lone_bucket(Writer *writer, uint64_t address, uint64_t count)
{
    put_histogram(writer, &(ProfileHistogram){address, address + CELL_BYTES, 1, &count, NULL});
}

static void add_cell(const Writer *writer, GArray *cells, uint64_t address, uint64_t count)
{
    uint64_t highest = largest_word(writer) - (UINT32_MAX - GMON_OTHER_STATE) - CELL_BYTES;
    Cell cell = {MIN(address - address % CELL_BYTES, highest), count};
    if (count > 0) {
        g_array_append_val(cells, cell);
    }
}

static void spread_histogram(const Writer *writer, const ProfileHistogram *histogram, GArray *cells)
{
    for (size_t i = 0; i < histogram->size; i++) {
        uint64_t count = profile_count(histogram, i);
        if (count == 0) {
            continue;
        }
        ProgramSpan bucket = profile_bucket(histogram, i, writer->program);
        uint64_t bytes = bucket.end - bucket.start;
        uint64_t parts = CLAMP(bytes / CELL_BYTES, 1, MOST_CELLS_A_BUCKET);
        for (uint64_t part = 0; part < parts; part++) {
            /* Rotating where the remainder goes keeps it from favouring the start of buckets. */
            uint64_t extra = (part + i) % parts < count % parts;
            add_cell(writer, cells, bucket.start + bytes / parts * part, count / parts + extra);
        }
    }
}

static bool absorb_cell(void *kept, const void *next)
{
    Cell *into = kept;
    const Cell *cell = next;
    bool same = into->address == cell->address;
    into->count = profile_add(into->count, same ? cell->count : 0);
    return same;
}

/* The bytes that the records take for cells from `low` to `last`. */
static double cost(uint64_t low, uint64_t last, uint64_t largest)
{
    return (double)records_needed(largest, UINT16_MAX) *
           ((double)(last - low) + HISTOGRAM_HEADER_SIZE + CELL_BYTES);
}

/* Writes as many cells as are worth one range, and returns their number. A distant cell would fill
 * the range with zeros, and a very hot one would have all of it repeated. */
static guint put_run(Writer *writer, const Cell *cells, guint available)
{
    uint64_t low = cells[0].address;
    uint64_t largest = cells[0].count;
    guint count = 1;
    for (; count < available; count++) {
        Cell next = cells[count];
        double apart = cost(low, cells[count - 1].address, largest) + cost(0, 0, next.count);
        if (cost(low, next.address, MAX(largest, next.count)) > apart + RECORD_WORTH) {
            break;
        }
        largest = MAX(largest, next.count);
    }
    uint64_t high = cells[count - 1].address + CELL_BYTES;
    size_t size = (size_t)(high - low) / CELL_BYTES;
    g_autofree uint64_t *counts = g_new0(uint64_t, size);
    for (guint i = 0; i < count; i++) {
        counts[(cells[i].address - low) / CELL_BYTES] = cells[i].count;
    }
    put_histogram(writer, &(ProfileHistogram){low, high, size, counts, NULL});
    return count;
}

/* GNU gprof wants one bucket size in a file, and no overlaps: everything becomes the finest. */
static void put_cells(Writer *writer, const Profile *profile)
{
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    uint64_t other_state = 0;
    for (guint i = 0; i < profile->samples->len; i++) {
        const ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, i);
        if (sample->address == PROFILE_OTHER_SECURITY_STATE) {
            other_state = profile_add(other_state, sample->count);
        } else {
            add_cell(writer, cells, sample->address, sample->count);
        }
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        spread_histogram(writer, &g_array_index(profile->histograms, ProfileHistogram, i), cells);
    }
    sort_by_key(cells);
    sort_merge_neighbours(cells, absorb_cell);
    for (guint done = 0; done < cells->len;) {
        done += put_run(writer, &g_array_index(cells, Cell, done), cells->len - done);
    }
    if (other_state > 0) {
        put_lone_bucket(writer, GMON_OTHER_STATE, other_state);
    }
    /* A file must have a histogram, even with no samples. */
    if (profile->blocked > 0 || cells->len == 0) {
        put_lone_bucket(writer, GMON_BLOCKED, profile->blocked);
    }
}

/* Whether the samples are in histograms that GNU gprof accepts together, in a file of fair size. */
static bool keeps_histograms(const Profile *profile)
{
    const ProfileHistogram *all = (const ProfileHistogram *)(void *)profile->histograms->data;
    double bytes = 0;
    for (guint i = 0; i < profile->histograms->len; i++) {
        bool same_scale = (double)(all[i].high - all[i].low) / (double)all[i].size ==
                          (double)(all[0].high - all[0].low) / (double)all[0].size;
        if (!same_scale || (i > 0 && all[i].low < all[i - 1].high)) {
            return false;
        }
        bytes += cost(0, all[i].size * sizeof(uint16_t), records_largest_bucket(&all[i]));
    }
    return bytes > 0 && bytes < LARGEST_FILE / 8.0 && profile->samples->len == 0 &&
           profile->blocked == 0;
}

static bool has_caller(const Program *program, const ProfileArc *arc)
{
    if (arc->approximate) {
        return arc->from != PROFILE_NO_CALLER;
    }
    if (program->machine == PROGRAM_MACHINE_ARM && (program->details & PROGRAM_CALLS)) {
        const ProgramCall *call = program_call_at(program, arc->from - 1);
        return call != NULL && !call->tail && call->address + call->size == arc->from;
    }
    return program_function_at(program, arc->from - GMON_CALL_STEP) != PROGRAM_NONE;
}

static uint64_t caller_of(const Writer *writer, const ProfileArc *arc)
{
    const ProgramFunction *hook = writer->hook;
    if (writer->program->machine == PROGRAM_MACHINE_ARM && profile_is_exception_return(arc->from)) {
        return hook != NULL ? hook->start + GMON_FROM_INTERRUPT : arc->from;
    }
    if (!has_caller(writer->program, arc)) {
        return hook != NULL ? hook->start + GMON_FROM_UNKNOWN : largest_word(writer);
    }
    return arc->approximate ? arc->from : arc->from - GMON_CALL_STEP;
}

static void put_arc(Writer *writer, const ProfileArc *arc)
{
    uint64_t from = caller_of(writer, arc);
    uint64_t repeats = records_for(writer, arc->count, UINT32_MAX, SMALL_RECORD_SIZE);
    for (uint64_t repeat = 0; repeat < repeats; repeat++) {
        put(writer, GMON_ARC, 1);
        put_word(writer, from);
        put_word(writer, arc->self);
        put(writer, records_part(arc->count, UINT32_MAX, repeat), sizeof(uint32_t));
    }
}

static void put_blocks(Writer *writer, const GArray *blocks)
{
    uint64_t limit = largest_word(writer);
    for (guint i = 0; i < blocks->len; i++) {
        const ProfileBlock *block = &g_array_index(blocks, ProfileBlock, i);
        uint64_t repeats = records_for(writer, block->count, limit, SMALL_RECORD_SIZE);
        for (uint64_t repeat = 0; repeat < repeats; repeat++) {
            put(writer, GMON_BLOCKS, 1);
            put(writer, 1, sizeof(uint32_t));
            put_word(writer, block->address);
            put_word(writer, records_part(block->count, limit, repeat));
        }
    }
}

static bool has_exact_callers(const GArray *arcs)
{
    for (guint i = 0; i < arcs->len; i++) {
        const ProfileArc *arc = &g_array_index(arcs, ProfileArc, i);
        if (arc->approximate && arc->from != PROFILE_NO_CALLER) {
            return false;
        }
    }
    return true;
}

GBytes *gmon_write(Program *program, const Profile *profile, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    Writer writer = {.out = out, .program = program, .hook = gmon_call_hook(program)};
    choose_rate(&writer, profile);
    put_text(&writer, GMON_MAGIC, strlen(GMON_MAGIC));
    put(&writer, GMON_VERSION, sizeof(uint32_t));
    put_text(&writer, GMON_MARK, strlen(GMON_MARK));
    put(&writer, has_exact_callers(profile->arcs), 1);
    put_text(&writer, program_identity(program), GMON_IDENTITY_SIZE);
    if (keeps_histograms(profile)) {
        for (guint i = 0; i < profile->histograms->len; i++) {
            put_histogram(&writer, &g_array_index(profile->histograms, ProfileHistogram, i));
        }
    } else {
        put_cells(&writer, profile);
    }
    for (guint i = 0; i < profile->arcs->len; i++) {
        put_arc(&writer, &g_array_index(profile->arcs, ProfileArc, i));
    }
    put_blocks(&writer, profile->blocks);
    if (writer.too_large) {
        model_fail(error,
                   "the counts are too large for gmon.out, which would pass %u MiB; "
                   "report on the files together instead",
                   LARGEST_FILE >> 20);
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}
