#include "capture/gmon.h"

#include "capture/gmon_format.h"
#include "capture/records.h"
#include "model/error.h"

#define THREAD_EXCEPTION_RETURN 0xFFFFFFF9U

bool gmon_recognise(BytesReader reader)
{
    return bytes_match(&reader, GMON_MAGIC, strlen(GMON_MAGIC));
}

bool gmon_is_ours(BytesReader reader)
{
    bytes_seek(&reader, 0);
    bool gnu = gmon_recognise(reader);
    bytes_seek(&reader, GMON_MARK_OFFSET);
    return gnu && bytes_match(&reader, GMON_MARK, strlen(GMON_MARK));
}

/* Leaves the reader after the header. */
static bool read_header(BytesReader *reader, Program *program, bool *exact_callers, GError **error)
{
    BytesReader header = bytes_part(reader, GMON_HEADER_SIZE);
    bytes_seek(&header, strlen(GMON_MAGIC));
    uint32_t version = bytes_u32(&header);
    if (header.overrun) {
        return records_cut_off(error);
    }
    if (version == GUINT32_SWAP_LE_BE(GMON_VERSION)) {
        return model_fail(error, "its byte order is not that of %s; give the ELF file that ran",
                          program->path);
    }
    if (version != GMON_VERSION) {
        return model_fail(error, "it is gmon.out version %u; give a file of version %u", version,
                          GMON_VERSION);
    }
    if (!bytes_match(&header, GMON_MARK, strlen(GMON_MARK))) {
        return true;
    }
    *exact_callers = bytes_u8(&header) == 1;
    return bytes_match(&header, program_identity(program), GMON_IDENTITY_SIZE) ||
           model_fail(error, "it is from a different build than %s; give the ELF file that ran",
                      program->path);
}

static bool read_histogram(BytesReader *reader, size_t word_size, Profile *profile, GError **error)
{
    uint64_t low = bytes_uint(reader, word_size);
    uint64_t high = bytes_uint(reader, word_size);
    uint32_t size = bytes_u32(reader);
    uint32_t rate = bytes_u32(reader);
    char dimension[GMON_DIMENSION_SIZE + 1] = "";
    for (size_t i = 0; i < GMON_DIMENSION_SIZE; i++) {
        dimension[i] = (char)bytes_u8(reader);
    }
    char letter = (char)bytes_u8(reader);
    if (strcmp(dimension, "seconds") == 0) {
        dimension[0] = letter = '\0';
    }
    /* As in GNU gprof, the first record's rate holds for the file: the others' are measured too,
     * and differ a little. */
    if (profile->histograms->len == 0) {
        profile->rate = rate;
        g_strlcpy(profile->dimension, dimension, sizeof profile->dimension);
        profile->dimension_letter = letter;
    } else if (!reader->overrun && strcmp(dimension, profile->dimension) != 0) {
        return model_fail(error, "its histograms count different things; write one file for each");
    }
    return records_read_histogram(reader, profile, low, high, size, sizeof(uint16_t), error);
}

static void read_blocks(BytesReader *reader, size_t word_size, Profile *profile)
{
    for (uint32_t left = bytes_u32(reader); left > 0 && !reader->overrun; left--) {
        ProfileBlock block = {.address = bytes_uint(reader, word_size)};
        block.count = bytes_uint(reader, word_size);
        g_array_append_val(profile->blocks, block);
    }
}

/* Arcs come in long runs, which are read at once. The reader is past the first one's tag. */
static void read_arcs(BytesReader *reader, size_t word_size, GArray *arcs)
{
    size_t size = 1 + 2 * word_size + sizeof(uint32_t);
    bytes_seek(reader, reader->position - 1);
    size_t count = 1;
    while (count * size < bytes_left(reader) &&
           reader->data[reader->position + count * size] == GMON_ARC) {
        count++;
    }
    records_read_arcs(reader, arcs, count, (RecordsArcForm){1, word_size, sizeof(uint32_t)});
}

static bool read_record(BytesReader *reader, size_t word_size, Profile *profile, GError **error)
{
    uint8_t tag = bytes_u8(reader);
    if (tag == GMON_HISTOGRAM) {
        return read_histogram(reader, word_size, profile, error);
    }
    if (tag == GMON_ARC) {
        read_arcs(reader, word_size, profile->arcs);
    } else if (tag == GMON_BLOCKS) {
        read_blocks(reader, word_size, profile);
    } else {
        return model_fail(error,
                          "it is damaged, or from a program of another word size: no record "
                          "starts with the %u at byte %zu; take the profile again",
                          tag, reader->position - 1);
    }
    return !reader->overrun || records_cut_off(error);
}

static void restore_callers(const Program *program, GArray *arcs, bool exact)
{
    const ProgramFunction *hook = gmon_call_hook(program);
    for (guint i = 0; i < arcs->len; i++) {
        ProfileArc *arc = &g_array_index(arcs, ProfileArc, i);
        if (hook != NULL && arc->from == hook->start + GMON_FROM_INTERRUPT) {
            arc->from = THREAD_EXCEPTION_RETURN;
            arc->approximate = false;
        } else if (hook != NULL && arc->from == hook->start + GMON_FROM_UNKNOWN) {
            arc->from = PROFILE_NO_CALLER;
        } else if (exact && program_function_at(program, arc->from) != PROGRAM_NONE) {
            arc->from += GMON_CALL_STEP;
            arc->approximate = false;
        }
    }
}

static void restore_samples_without_address(Profile *profile)
{
    for (guint i = 0; i < profile->histograms->len; i++) {
        ProfileHistogram *histogram = &g_array_index(profile->histograms, ProfileHistogram, i);
        if (histogram->low == GMON_BLOCKED) {
            profile->blocked = profile_add(profile->blocked, profile_count(histogram, 0));
            profile_widen(histogram)[0] = 0;
        } else if (histogram->low == GMON_OTHER_STATE) {
            ProfileSample sample = {PROFILE_OTHER_SECURITY_STATE,
                                    .count = profile_count(histogram, 0)};
            g_array_append_val(profile->samples, sample);
            profile_widen(histogram)[0] = 0;
        }
    }
}

bool gmon_read(BytesReader *reader, Program *program, Profile *profile, GError **error)
{
    bool exact_callers = false;
    if (!read_header(reader, program, &exact_callers, error)) {
        return false;
    }
    if (bytes_left(reader) == 0) {
        return records_cut_off(error);
    }
    while (bytes_left(reader) > 0) {
        if (!read_record(reader, program->word_size, profile, error)) {
            return false;
        }
    }
    if (gmon_is_ours(*reader)) {
        restore_callers(program, profile->arcs, exact_callers);
        restore_samples_without_address(profile);
    }
    return true;
}
