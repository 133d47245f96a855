/* The capture file keeps everything, and no damage to it goes unnoticed. */
#include "capture/capture.h"
#include "analysis/flat.h"
#include "capture/bytes.h"
#include "cli/inputs.h"
#include "cli/report.h"
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"
#include "symbols/symbols.h"

#include <string.h>
#include <zlib.h>

#define HEADER_SIZE 12
#define END_CHUNK_SIZE 12

static Profile *profile_with_everything(const Program *program)
{
    Profile *profile = profile_new();
    uint64_t leaf = program_symbol(program, "leaf")->address;
    g_array_append_val(profile->samples, ((ProfileSample){leaf, 1ULL << 50, 9, 7, 64, 15}));
    g_array_append_val(profile->arcs, ((ProfileArc){0xFFFFFFF8, leaf + 6, 1ULL << 33, true}));
    g_array_append_val(profile->blocks, ((ProfileBlock){leaf, 5}));
    g_array_append_val(profile->incomplete, leaf);
    g_ptr_array_add(profile->blockers, g_strdup("SVC_Handler"));
    profile_histogram(profile, leaf, leaf + 8, 4)[3] = 70000;
    profile->blocked = 3;
    profile->seconds = 1.0 / 3;
    profile->sampler_seconds = 1e-9;
    profile->cycles = UINT64_MAX;
    profile->emulated = profile->counts_calls = true;
    profile->dropped_calls = 11;
    profile->arc_bytes_needed = 4096;
    return profile;
}

static int make_capture(void **state)
{
    command_enter_scratch("capture");
    rig_build(.board = "microbit", .sources = "call_shapes.c call_log.c",
              .flags = "-pg -Wl,--build-id", .libc = RIG_NO_LIBC);
    g_autoptr(Program) program = symbols_load("app.elf", PROGRAM_BASICS, NULL);
    g_autoptr(Profile) profile = profile_with_everything(program);
    *state = inputs_make_capture(program, profile, NULL);
    return 0;
}

static int free_capture(void **state)
{
    g_bytes_unref(*state);
    return 0;
}

/* If it is read, it is analysed too, so that a bad index in it would show. */
static bool is_accepted(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    assert_true(size == 0 || capture_recognise(bytes));
    g_autoptr(Program) program = capture_read_program(bytes, PROGRAM_EVERYTHING, &error);
    g_autoptr(Profile) profile = program ? capture_read_profile(bytes, program, &error) : NULL;
    assert_true((profile == NULL) == (error != NULL));
    if (profile != NULL) {
        g_autoptr(Flat) flat = flat_by_function(program, profile);
        graph_free(report_graph(flat, true));
        flat_free(flat_by(program, profile, FLAT_BY_LINE, true));
    }
    return profile != NULL;
}

/* Makes the checksums right again, as docs/capture-format.md defines them. */
static void reseal(GByteArray *file)
{
    BytesReader reader = bytes_reader(file->data, file->len);
    bytes_take(&reader, HEADER_SIZE);
    uLong checksum = crc32(0, file->data, HEADER_SIZE);
    while (bytes_left(&reader) > 0) {
        const uint8_t *chunk = bytes_take(&reader, 4);
        uint32_t size = bytes_u32(&reader);
        if (bytes_take(&reader, (uint64_t)size + 4) == NULL) {
            return;
        }
        checksum = crc32(checksum, chunk, size + 8);
        uint32_t stored = GUINT32_TO_LE((uint32_t)checksum);
        memcpy(file->data + reader.position - 4, &stored, 4);
    }
}

static GByteArray *copy_of(GBytes *bytes)
{
    return g_bytes_unref_to_array(g_bytes_ref(bytes));
}

static void what_is_read_is_what_was_written(void **state)
{
    g_autoptr(Program) program = capture_read_program(*state, PROGRAM_EVERYTHING, NULL);
    g_autoptr(Profile) profile = capture_read_profile(*state, program, NULL);
    g_autoptr(GBytes) again = capture_write(program, profile);
    assert_true(g_bytes_equal(again, *state));

    const ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, 0);
    assert_true(sample->count == 1ULL << 50 && sample->variance == 9 &&
                sample->block_variance == 7 && sample->block == 64 && sample->context == 15);
    assert_int_equal(profile_sample_count(profile), (1ULL << 50) + 70003);
    assert_true(profile->seconds == 1.0 / 3 && profile->cycles == UINT64_MAX);
    assert_true(program->inlines->len > 0 && program_has_hooks(program));

    g_autoptr(Program) elf = symbols_load("app.elf", PROGRAM_BASICS, NULL);
    gsize size = g_bytes_get_size(program->build_id);
    assert_true(elf->build_id_loaded && program_is_read_only(elf, elf->build_id_address, size));
    assert_memory_equal(program_bytes(elf, elf->build_id_address, size),
                        g_bytes_get_data(program->build_id, NULL), size);
    assert_false(program_is_read_only(elf, program_symbol(elf, "pointers")->address, 4));
}

static void every_prefix_and_flipped_bit_is_refused(void **state)
{
    g_autoptr(GByteArray) file = copy_of(*state);
    assert_true(is_accepted(file->data, file->len));
    for (guint at = 0; at < file->len; at++) {
        assert_false(is_accepted(file->data, at));
        for (unsigned bit = 0; bit < 8; bit++) {
            file->data[at] ^= (uint8_t)(1U << bit);
            assert_false(is_accepted(file->data, file->len));
            file->data[at] ^= (uint8_t)(1U << bit);
        }
    }
    bytes_append_u8(file, 0);
    assert_false(is_accepted(file->data, file->len));
}

static void nonsense_under_a_good_checksum_does_no_harm(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    guint accepted = 0;
    for (guint trial = 0; trial < 5000; trial++) {
        g_autoptr(GByteArray) file = copy_of(*state);
        file->data[g_rand_int_range(random, HEADER_SIZE, (gint32)file->len)] =
            (uint8_t)g_rand_int(random);
        reseal(file);
        accepted += is_accepted(file->data, file->len);
    }
    assert_in_range(accepted, 1000, 4500);
}

static bool is_accepted_with_chunk(GBytes *capture, const char *tag)
{
    g_autoptr(GByteArray) file = copy_of(capture);
    g_byte_array_set_size(file, file->len - END_CHUNK_SIZE);
    g_byte_array_append(file, (const uint8_t *)tag, 4);
    bytes_append_u32(file, 4);
    bytes_append_u64(file, 0);
    g_byte_array_append(file, (const uint8_t *)"END.", 4);
    bytes_append_u64(file, 0);
    reseal(file);
    return is_accepted(file->data, file->len);
}

static void only_optional_new_chunks_are_passed_over(void **state)
{
    assert_true(is_accepted_with_chunk(*state, "note"));
    assert_false(is_accepted_with_chunk(*state, "NEWS"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_read_is_what_was_written),
        cmocka_unit_test(every_prefix_and_flipped_bit_is_refused),
        cmocka_unit_test(nonsense_under_a_good_checksum_does_no_harm),
        cmocka_unit_test(only_optional_new_chunks_are_passed_over),
    };
    return cmocka_run_group_tests(tests, make_capture, free_capture);
}
