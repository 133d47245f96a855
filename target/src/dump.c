/* Hands the profile to a function of the firmware's. */
#include "runtime.h"

struct fwprof_sink {
    uint32_t digest;
    fwprof_write_fn write;
    void *context;
    int error;
};

FWPROF_OUT_OF_LINE void fwprof_emit(struct fwprof_sink *sink, const void *data, uint32_t size)
{
    if (sink->error == 0 && sink->write(sink->context, data, size) != 0) {
        sink->error = FWPROF_ERROR_WRITE;
    }
    const fwprof_word *word = data;
    do {
        sink->digest = fwprof_digest(sink->digest, *word++);
    } while ((size -= 4) != 0);
}

FWPROF_INLINE uint32_t fwprof_digest_code(void)
{
    uint32_t digest = 0;
    for (uint32_t i = fwprof_samples.slot_count; i-- != 0;) {
        uint32_t key = fwprof_samples.slots[i].key;
        uint32_t address = fwprof_sample_address(key, fwprof_samples.contexts[i]);
        if (key != 0 && fwprof_is_own_code(address, (uintptr_t)&fwprof_samples)) {
            digest = fwprof_digest(digest, *(const uint16_t *)address);
        }
    }
    return digest;
}

FWPROF_UNINSTRUMENTED int fwprof_dump(fwprof_write_fn write, void *context)
{
    struct fwprof_sink sink = {0, write, context, 0};
    struct fwprof_state *state = &fwprof_state;
    bool was_running = fwprof_pause();
    state->code_digest = fwprof_digest_code();
    state->magic = FWPROF_DUMP_MAGIC;
    fwprof_emit(&sink, state, sizeof *state);
    fwprof_emit(&sink, fwprof_samples.slots, fwprof_samples.size);
    if (state->arcs != NULL) {
        fwprof_emit(&sink, state->arcs->slots, state->arcs->size);
    }
    register struct fwprof_sink *argument __asm__("r0") = &sink;
    __asm__ volatile(FWPROF_CALL_IF_LINKED(fwprof_on_dump) : "+r"(argument)::FWPROF_CALL_CLOBBERS);
    fwprof_emit(&sink, &sink.digest, sizeof sink.digest);
    if (was_running) {
        fwprof_resume();
    }
    return sink.error;
}
