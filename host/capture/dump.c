#include "capture/dump.h"

#include "capture/bytes.h"
#include "capture/counts.h"
#include "model/error.h"

#include <string.h>

static const char MAGIC[] = {'F', 'W', 'P', 'D'};

bool dump_recognise(GBytes *bytes)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return size > 0 && memcmp(data, MAGIC, MIN(size, sizeof MAGIC)) == 0;
}

bool dump_is_whole(GBytes *bytes)
{
    size_t size = g_bytes_get_size(bytes);
    if (size <= sizeof(struct fwprof_state) || size % 4 != 0 || !dump_recognise(bytes)) {
        return false;
    }
    BytesReader reader = bytes_reader_of(bytes);
    uint32_t digest = 0;
    for (size_t word = 1; word < size / 4; word++) {
        digest = fwprof_digest(digest, bytes_u32(&reader));
    }
    return digest == bytes_u32(&reader);
}

static void *take_words(BytesReader *reader, void *destination, size_t size)
{
    uint32_t *words = destination;
    for (size_t i = 0; i < size / 4; i++) {
        words[i] = bytes_u32(reader);
    }
    return words;
}

/* Some sampled code may be in no ELF, as a radio stack is; the digest then proves nothing. */
static bool sampled_code_differs(const Program *program, const RuntimeLayout *layout,
                                 const RuntimeImage *image)
{
    uint32_t digest = 0;
    for (uint32_t i = layout->samples.slot_count; i-- > 0;) {
        RuntimeSlot slot = runtime_slot(layout, image, i);
        if (slot.key == 0 || !fwprof_is_own_code(slot.address, layout->samples_address)) {
            continue;
        }
        const uint8_t *code = program_bytes(program, slot.address, 2);
        if (code == NULL) {
            return false;
        }
        digest = fwprof_digest(digest, code[0] | (uint32_t)code[1] << 8);
    }
    return digest != image->after.code_digest;
}

static RuntimeImage *read_image(GBytes *bytes, const RuntimeLayout *layout, GError **error)
{
    BytesReader reader = bytes_reader_of(bytes);
    g_autoptr(RuntimeImage) image = g_new0(RuntimeImage, 1);
    take_words(&reader, &image->after, sizeof image->after);
    image->before = image->after;
    if (!runtime_check_state(layout, &image->after, error)) {
        return NULL;
    }
    size_t arc_size = image->after.arcs != 0 ? layout->arcs.size : 0;
    if (g_bytes_get_size(bytes) !=
        sizeof image->after + layout->samples.size + arc_size + layout->tree.size + 4) {
        runtime_fail_other_build(error);
        return NULL;
    }
    image->samples = take_words(&reader, g_malloc(layout->samples.size), layout->samples.size);
    image->arcs = take_words(&reader, g_malloc(arc_size), arc_size);
    image->tree = take_words(&reader, g_malloc(layout->tree.size), layout->tree.size);
    return g_steal_pointer(&image);
}

Profile *dump_read(GBytes *bytes, const Program *program, GError **error)
{
    if (!dump_is_whole(bytes)) {
        model_fail(error, "the dump is cut off or damaged; have the firmware write it again, and "
                          "move it as binary data");
        return NULL;
    }
    RuntimeLayout layout;
    if (!runtime_locate(program, &layout, error)) {
        return NULL;
    }
    g_autoptr(RuntimeImage) image = read_image(bytes, &layout, error);
    if (image == NULL) {
        return NULL;
    }
    if (sampled_code_differs(program, &layout, image)) {
        runtime_fail_other_build(error);
        return NULL;
    }
    if (!runtime_check_arcs(&layout, image, error)) {
        return NULL;
    }
    if (!runtime_adds_up(&layout, image)) {
        model_fail(error, "the samples do not add up to their total; check that no stack or stray "
                          "pointer reaches libfwprof's RAM");
        return NULL;
    }
    return counts_to_profile(program, &layout, image);
}
