#include "capture/capture.h"

#include "capture/chunk.h"
#include "model/error.h"

#include <string.h>
#include <zlib.h>

#define VERSION 1
#define TAG_SIZE 4
#define BUILD_TAG "BILD"
#define PROFILE_TAG "PROF"
#define STACKS_TAG "stck"
#define END_TAG "END."

static const uint8_t MAGIC[] = {0x89, 'F', 'W', 'P', 'R', 'O', 'F', '\n'};

static const struct {
    const char *tag;
    void (*code)(Codec *codec, Program *program);
    ProgramDetails needed_for;
} PROGRAM_CHUNKS[] = {
    {BUILD_TAG, chunk_build, PROGRAM_BASICS},
    {"FUNC", chunk_functions, PROGRAM_BASICS},
    {"CODE", chunk_code, PROGRAM_BASICS},
    {"CALL", chunk_calls, PROGRAM_CALLS},
    {"LINE", chunk_lines, PROGRAM_LINES | PROGRAM_INLINES},
    {"INLN", chunk_inlines, PROGRAM_INLINES},
};

/* Where each chunk's contents are. One that is missing has no data. */
typedef struct {
    BytesReader program[G_N_ELEMENTS(PROGRAM_CHUNKS)];
    BytesReader profile;
    BytesReader stacks;
} Chunks;

/* A chunk's checksum covers all that comes before it, so chunks cannot be lost or swapped. */
typedef struct {
    size_t covered;
    uLong value;
} Checksum;

static uint32_t checksum_up_to(Checksum *checksum, const uint8_t *file, size_t end)
{
    checksum->value = crc32_z(checksum->value, file + checksum->covered, end - checksum->covered);
    checksum->covered = end + sizeof(uint32_t);
    return (uint32_t)checksum->value;
}

/* Moves what the codec has written into a chunk. */
static void append_chunk(GByteArray *file, Checksum *checksum, const char *tag, Codec *codec)
{
    g_byte_array_append(file, (const uint8_t *)tag, TAG_SIZE);
    bytes_append_u32(file, codec->out->len);
    g_byte_array_append(file, codec->out->data, codec->out->len);
    bytes_append_u32(file, checksum_up_to(checksum, file->data, file->len));
    g_byte_array_set_size(codec->out, 0);
}

GBytes *capture_write(Program *program, const Profile *profile)
{
    program_identity(program);
    GByteArray *file = g_byte_array_append(g_byte_array_new(), MAGIC, sizeof MAGIC);
    bytes_append_u32(file, VERSION);
    g_autoptr(GByteArray) contents = g_byte_array_new();
    Codec codec = {.out = contents};
    Checksum checksum = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PROGRAM_CHUNKS); i++) {
        PROGRAM_CHUNKS[i].code(&codec, program);
        append_chunk(file, &checksum, PROGRAM_CHUNKS[i].tag, &codec);
    }
    chunk_profile(&codec, (Profile *)profile);
    append_chunk(file, &checksum, PROFILE_TAG, &codec);
    if (profile->stacks.state != STACKS_OFF) {
        chunk_stacks(&codec, (Stacks *)&profile->stacks);
        append_chunk(file, &checksum, STACKS_TAG, &codec);
    }
    append_chunk(file, &checksum, END_TAG, &codec);
    return g_byte_array_free_to_bytes(file);
}

bool capture_recognise(GBytes *bytes)
{
    gsize size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    size_t wrong = 0;
    for (size_t i = 0; i < MIN(size, sizeof MAGIC); i++) {
        wrong += data[i] != MAGIC[i];
    }
    return size > 0 && wrong <= (size >= sizeof MAGIC);
}

static bool fail_damaged(GError **error)
{
    return model_fail(error,
                      "the capture is damaged; copy it again in binary mode, or take a new one");
}

static bool fail_newer(GError **error)
{
    return model_fail(error, "the capture is from a newer fwprof, or damaged; update fwprof");
}

static BytesReader *place_of(Chunks *chunks, const uint8_t *tag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PROGRAM_CHUNKS); i++) {
        if (memcmp(tag, PROGRAM_CHUNKS[i].tag, TAG_SIZE) == 0) {
            return &chunks->program[i];
        }
    }
    if (memcmp(tag, STACKS_TAG, TAG_SIZE) == 0) {
        return &chunks->stacks;
    }
    return memcmp(tag, PROFILE_TAG, TAG_SIZE) == 0 ? &chunks->profile : NULL;
}

static bool find_chunks(GBytes *bytes, Chunks *chunks, GError **error)
{
    *chunks = (Chunks){0};
    BytesReader file = bytes_reader_of(bytes);
    bytes_take(&file, sizeof MAGIC); /* the first checksum covers it */
    if (bytes_u32(&file) > VERSION) {
        return fail_newer(error);
    }
    for (Checksum checksum = {0};;) {
        const uint8_t *tag = bytes_take(&file, TAG_SIZE);
        BytesReader contents = bytes_part(&file, bytes_u32(&file));
        size_t end = file.position;
        uint32_t stored = bytes_u32(&file);
        if (file.overrun) {
            return model_fail(error, "the capture is cut off; copy it again, or take a new one");
        }
        if (stored != checksum_up_to(&checksum, file.data, end)) {
            return fail_damaged(error);
        }
        if (memcmp(tag, END_TAG, TAG_SIZE) == 0) {
            return bytes_left(&file) == 0 || fail_damaged(error);
        }
        BytesReader *place = place_of(chunks, tag);
        if (place != NULL && place->data == NULL) {
            *place = contents;
        } else if (!g_ascii_islower(tag[0])) {
            return fail_newer(error);
        }
    }
}

Program *capture_read_program(GBytes *bytes, ProgramDetails details, GError **error)
{
    Chunks chunks;
    if (!find_chunks(bytes, &chunks, error)) {
        return NULL;
    }
    g_autoptr(Program) program = program_new(bytes);
    bool whole = true;
    for (size_t i = 0; whole && i < G_N_ELEMENTS(PROGRAM_CHUNKS); i++) {
        ProgramDetails needed_for = PROGRAM_CHUNKS[i].needed_for;
        if (needed_for == PROGRAM_BASICS || details & needed_for) {
            Codec codec = {.in = chunks.program[i]};
            PROGRAM_CHUNKS[i].code(&codec, program);
            whole = !codec.in.overrun;
        }
    }
    if (!whole || !program_is_valid(program)) {
        fail_damaged(error);
        return NULL;
    }
    program->details = details;
    program_index(program);
    return g_steal_pointer(&program);
}

Profile *capture_read_profile(GBytes *bytes, Program *program, GError **error)
{
    Chunks chunks;
    if (!find_chunks(bytes, &chunks, error)) {
        return NULL;
    }
    g_autoptr(Program) recorded = program_new(NULL);
    g_autoptr(Profile) profile = profile_new();
    Codec build = {.in = chunks.program[0]};
    Codec counts = {.in = chunks.profile};
    chunk_build(&build, recorded);
    chunk_profile(&counts, profile);
    Codec stacks = {.in = chunks.stacks};
    if (chunks.stacks.data != NULL) {
        chunk_stacks(&stacks, &profile->stacks);
    }
    if (build.in.overrun || counts.in.overrun || stacks.in.overrun) {
        fail_damaged(error);
        return NULL;
    }
    if (strcmp(recorded->identity, program_identity(program)) != 0) {
        model_fail(error,
                   "the capture is of a different build than %s; report it on its own, without "
                   "--elf, which a capture does not need",
                   program->symbols->len > 0 ? program->path : "the first capture");
        return NULL;
    }
    return g_steal_pointer(&profile);
}
