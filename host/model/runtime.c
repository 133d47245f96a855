#include "model/runtime.h"

#include "model/error.h"

enum {
    MOST_TABLE_BYTES = 1 << 20,
    /* From the sampler's reading of a timer that counts core cycles to its restart. */
    READ_TO_RESTART_TICKS = 6,
};

static uint32_t address_of(const Program *program, const char *name)
{
    const ProgramSymbol *symbol = program_symbol(program, name);
    return symbol != NULL ? (uint32_t)symbol->address : 0;
}

static bool read_words(const Program *program, uint32_t address, void *words, size_t size)
{
    if (address == 0 || !program_read(program, address, size, words)) {
        return false;
    }
    for (uint32_t *word = words; size > 0; word++, size -= sizeof *word) {
        *word = GUINT32_FROM_LE(*word);
    }
    return true;
}

static bool sizes_agree(const RuntimeLayout *layout)
{
    uint64_t sample_bytes =
        (uint64_t)layout->samples.slot_count * (sizeof(struct fwprof_sample) + 1);
    uint64_t arc_bytes = (uint64_t)layout->arcs.slot_count * sizeof(struct fwprof_arc) +
                         sizeof(struct fwprof_dropped);
    return layout->samples.size == (sample_bytes + 3) / 4 * 4 &&
           layout->samples.size <= MOST_TABLE_BYTES && layout->arcs.size <= MOST_TABLE_BYTES &&
           (layout->arcs_address == 0 || layout->arcs.size == arc_bytes);
}

static bool locate_tree(const Program *program, struct fwprof_tree_place *tree)
{
    return program_symbol(program, "fwprof_on_sample") == NULL ||
           (read_words(program, address_of(program, "fwprof_stack_tree"), tree, sizeof *tree) &&
            tree->size >= FWPROF_SMALLEST_TREE && tree->size <= FWPROF_LARGEST_TREE &&
            tree->size % 4 == 0);
}

bool runtime_locate(const Program *program, RuntimeLayout *layout, GError **error)
{
    *layout = (RuntimeLayout){.state_address = address_of(program, "fwprof_state"),
                              .clock_address = address_of(program, "fwprof_sampling_clock"),
                              .samples_address = address_of(program, "fwprof_samples"),
                              .arcs_address = address_of(program, "fwprof_arcs")};
    if (layout->state_address == 0 ||
        !read_words(program, layout->clock_address, &layout->clock, sizeof layout->clock)) {
        return model_fail(error,
                          "%s has no libfwprof in it; add FWPROF_CLOCK_SYSTICK() and a call to "
                          "fwprof_start(), and link with -lfwprof",
                          program->path);
    }
    if (!read_words(program, layout->arcs_address, &layout->arcs, sizeof layout->arcs)) {
        layout->arcs_address = 0;
    }
    if ((uint16_t)layout->clock.version != FWPROF_LAYOUT_VERSION ||
        !read_words(program, layout->samples_address, &layout->samples, sizeof layout->samples) ||
        !sizes_agree(layout) || !locate_tree(program, &layout->tree)) {
        return model_fail(error,
                          "%s has a libfwprof that this fwprof cannot read; use the library and "
                          "the tool of one release",
                          program->path);
    }
    return true;
}

void runtime_image_free(RuntimeImage *image)
{
    g_free(image->samples);
    g_free(image->arcs);
    g_free(image->tree);
    g_free(image);
}

static const char *why_it_is_empty(const struct fwprof_state *state)
{
    switch (state->error) {
    case FWPROF_ERROR_TIMER_IN_USE:
        return "fwprof_start() found its timer in use; give the FWPROF_CLOCK_ line a spare timer";
    case FWPROF_ERROR_NO_TIMER:
        return "fwprof_start() could not turn its timer on; check the timer's address and clock";
    case FWPROF_ERROR_RATE:
        return "fwprof_start() refused its rates; timer_hz / sample_hz must be 200 to 8,388,607";
    case FWPROF_ERROR_PRIORITY:
        return "fwprof_start() found no such priority level; lower FWPROF_PRIORITY()";
    default:
        return state->build != 0
                   ? "the profile was reset and not started again; call fwprof_start() first"
                   : "the profile was never started; check that the firmware runs, and gets as "
                     "far as fwprof_start()";
    }
}

bool runtime_fail_other_build(GError **error)
{
    return model_fail(error, "the ELF is from a different build than the firmware that ran; give "
                             "--elf the file that was flashed, or flash this one");
}

bool runtime_check_state(const RuntimeLayout *layout, const struct fwprof_state *state,
                         GError **error)
{
    if (state->status == 0 || state->error == FWPROF_ERROR_NO_TIMER) {
        return model_fail(error, "%s", why_it_is_empty(state));
    }
    if ((state->status != FWPROF_RUNNING && state->status != FWPROF_STOPPED) ||
        state->timer_hz == 0 || state->period < FWPROF_SHORTEST_PERIOD) {
        return model_fail(error, "the profile was never started, or its RAM was overwritten; check "
                                 "that the firmware runs, and that no stack reaches fwprof_state");
    }
    if (state->build != layout->clock_address || state->table.slots != layout->samples.slots ||
        state->table.size != layout->samples.size ||
        (state->arcs != 0 && state->arcs != layout->arcs_address)) {
        return runtime_fail_other_build(error);
    }
    return true;
}

uint64_t runtime_counter(const struct fwprof_state *state, enum fwprof_counter counter)
{
    /* The high word lags by up to three of its steps, or leads if it was read after the low one. */
    const uint32_t lead = 1U << (FWPROF_HIGH_SHIFT - 1);
    uint64_t base = (uint64_t)state->counters[counter] << FWPROF_HIGH_SHIFT;
    base -= MIN(base, lead);
    return base + (uint32_t)(state->counters[FWPROF_LOW(counter)] - (uint32_t)base);
}

uint32_t runtime_restart_ticks(const struct fwprof_state *state)
{
    return state->latency + MIN(state->latency, READ_TO_RESTART_TICKS);
}

uint64_t runtime_ticks(const struct fwprof_state *state)
{
    uint64_t scheduled = runtime_counter(state, FWPROF_TICKS) +
                         runtime_counter(state, FWPROF_BLOCKED) +
                         runtime_counter(state, FWPROF_SAMPLES) * runtime_restart_ticks(state);
    uint64_t to_come = state->unspent != 0 ? state->unspent : state->period / 2;
    return scheduled - MIN(scheduled, to_come);
}

RuntimeSlot runtime_slot(const RuntimeLayout *layout, const RuntimeImage *image, uint32_t index)
{
    const uint32_t *contexts = image->samples + 2 * (size_t)layout->samples.slot_count;
    RuntimeSlot slot = {.key = image->samples[2 * (size_t)index],
                        .count = image->samples[2 * (size_t)index + 1],
                        .context = (uint8_t)(contexts[index / 4] >> index % 4 * 8)};
    slot.address = fwprof_sample_address(slot.key, slot.context);
    return slot;
}

uint64_t runtime_sample_count(const RuntimeLayout *layout, const RuntimeImage *image)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < layout->samples.slot_count; i++) {
        sum += runtime_slot(layout, image, i).count;
    }
    return sum;
}

bool runtime_adds_up(const RuntimeLayout *layout, const RuntimeImage *image)
{
    /* The sampler raises the total first, and may be halted or interrupted there. */
    uint64_t sum = runtime_sample_count(layout, image);
    return sum + 1 >= runtime_counter(&image->before, FWPROF_SAMPLES) &&
           sum <= runtime_counter(&image->after, FWPROF_SAMPLES);
}

bool runtime_check_arcs(const RuntimeLayout *layout, const RuntimeImage *image, GError **error)
{
    const struct fwprof_arc *reserved = (const struct fwprof_arc *)image->arcs;
    /* Unprivileged threads may race past the capacity, but never past the slots. */
    return reserved == NULL || (reserved->self == 0 && reserved->count < layout->arcs.slot_count) ||
           model_fail(error, "the arc table holds junk; check that the linker script puts *(.bss*) "
                             "where the start-up code clears it, and that nothing overwrites it");
}
