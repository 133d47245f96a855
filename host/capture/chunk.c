#include "capture/chunk.h"

#include <string.h>

void chunk_build(Codec *codec, Program *program)
{
    uint64_t built = (uint64_t)program->built;
    codec_string(codec, &program->identity);
    codec_string(codec, &program->path);
    codec_u64(codec, &built);
    codec_u16(codec, &program->machine);
    codec_u8(codec, &program->word_size);
    codec_bool(codec, &program->big_endian);
    program->built = (int64_t)built;

    gsize size = 0;
    const uint8_t *id = program->build_id ? g_bytes_get_data(program->build_id, &size) : NULL;
    uint32_t length = (uint32_t)size;
    codec_count(codec, &length);
    codec_bytes(codec, &id, length);
    if (program->build_id == NULL && id != NULL && length > 0) {
        program->build_id = g_bytes_new(id, length);
    }
}

static void code_function(Codec *codec, void *item)
{
    ProgramFunction *function = item;
    const char *demangled = function->name != function->symbol ? function->name : NULL;
    uint64_t hook = function->hook_return != 0 ? function->hook_return : function->start;
    codec_address(codec, &function->start);
    codec_end(codec, function->start, &function->end);
    codec_end(codec, function->start, &hook);
    codec_string(codec, &function->symbol);
    codec_optional_string(codec, &demangled);
    codec_optional_string(codec, &function->file);
    codec_bool(codec, &function->local);
    codec_bool(codec, &function->veneer);
    codec_bool(codec, &function->profiler);
    codec_bool(codec, &function->address_taken);
    codec_bool(codec, &function->loses_caller);
    function->name = demangled != NULL ? demangled : function->symbol;
    function->hook_return = hook != function->start ? hook : 0;
}

void chunk_functions(Codec *codec, Program *program)
{
    codec_array(codec, program->functions, code_function);
}

static void code_range(Codec *codec, uint64_t *start, uint64_t *end)
{
    codec_address(codec, start);
    codec_address(codec, end);
}

static void code_region(Codec *codec, void *item)
{
    ProgramRegion *region = item;
    code_range(codec, &region->start, &region->end);
    codec_bytes(codec, &region->bytes, region->end - region->start);
}

static void code_span(Codec *codec, void *item)
{
    ProgramSpan *span = item;
    code_range(codec, &span->start, &span->end);
    codec_u32(codec, &span->index);
}

/* Tables, strings and keys outside functions stay out of the capture. */
static GArray *function_regions(const Program *program)
{
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(ProgramRegion));
    for (guint i = 0; i < program->spans->len; i++) {
        const ProgramSpan *span = &g_array_index(program->spans, ProgramSpan, i);
        ProgramRegion next = {span->start, span->end,
                              program_bytes(program, span->start, span->end - span->start), false};
        ProgramRegion *last =
            regions->len > 0 ? &g_array_index(regions, ProgramRegion, regions->len - 1) : NULL;
        if (last != NULL && last->end == next.start &&
            last->bytes + (last->end - last->start) == next.bytes) {
            last->end = next.end;
        } else if (next.bytes != NULL) {
            g_array_append_val(regions, next);
        }
    }
    return regions;
}

void chunk_code(Codec *codec, Program *program)
{
    g_autoptr(GArray) regions =
        codec->out != NULL ? function_regions(program) : g_array_ref(program->regions);
    codec_array(codec, regions, code_region);
    codec_array(codec, program->literals, code_span);
}

static void code_call(Codec *codec, void *item)
{
    ProgramCall *call = item;
    codec_address(codec, &call->address);
    codec_index(codec, &call->callee);
    codec_u8(codec, &call->size);
    codec_bool(codec, &call->tail);
}

void chunk_calls(Codec *codec, Program *program)
{
    codec_array(codec, program->calls, code_call);
}

static void code_source(Codec *codec, void *item)
{
    ProgramSource *source = item;
    codec_string(codec, &source->path);
    codec_optional_string(codec, &source->digest);
    source->name = program_file_name(source->path);
}

static void code_line(Codec *codec, void *item)
{
    ProgramLine *line = item;
    codec_address(codec, &line->address);
    codec_index(codec, &line->source);
    codec_u32(codec, &line->line);
}

void chunk_lines(Codec *codec, Program *program)
{
    codec_array(codec, program->sources, code_source);
    codec_array(codec, program->lines, code_line);
}

static void code_inline(Codec *codec, void *item)
{
    ProgramInline *copy = item;
    codec_string(codec, &copy->name);
    codec_index(codec, &copy->parent);
    codec_index(codec, &copy->call_source);
    codec_u32(codec, &copy->call_line);
}

void chunk_inlines(Codec *codec, Program *program)
{
    codec_array(codec, program->inlines, code_inline);
    codec_array(codec, program->inline_spans, code_span);
}

static void code_sample(Codec *codec, void *item)
{
    ProfileSample *sample = item;
    codec_u64(codec, &sample->address);
    codec_u64(codec, &sample->count);
    codec_real(codec, &sample->variance);
    codec_real(codec, &sample->block_variance);
    codec_u32(codec, &sample->block);
    codec_u16(codec, &sample->context);
}

static void code_arc(Codec *codec, void *item)
{
    ProfileArc *arc = item;
    codec_u64(codec, &arc->from);
    codec_u64(codec, &arc->self);
    codec_u64(codec, &arc->count);
    codec_bool(codec, &arc->approximate);
}

static void code_histogram(Codec *codec, void *item)
{
    ProfileHistogram *histogram = item;
    uint32_t size = (uint32_t)histogram->size;
    codec_u64(codec, &histogram->low);
    codec_end(codec, histogram->low, &histogram->high);
    codec_count(codec, &size);
    if (codec->out == NULL) {
        histogram->size = size;
        histogram->counts = g_new0(uint64_t, size);
    }
    for (uint32_t i = 0; i < size; i++) {
        codec_u64(codec, &profile_widen(histogram)[i]);
    }
}

static void code_block(Codec *codec, void *item)
{
    ProfileBlock *block = item;
    codec_u64(codec, &block->address);
    codec_u64(codec, &block->count);
}

static void code_number(Codec *codec, void *item)
{
    codec_u64(codec, item);
}

static void code_blockers(Codec *codec, GPtrArray *names)
{
    uint32_t count = names->len;
    codec_count(codec, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = codec->out != NULL ? g_ptr_array_index(names, i) : NULL;
        codec_string(codec, &name);
        if (codec->out == NULL) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
}

static void code_dimension(Codec *codec, Profile *profile)
{
    const char *dimension = profile->dimension;
    codec_string(codec, &dimension);
    if (codec->out == NULL) {
        g_strlcpy(profile->dimension, dimension, sizeof profile->dimension);
    }
    codec_u8(codec, (uint8_t *)&profile->dimension_letter);
}

void chunk_profile(Codec *codec, Profile *profile)
{
    codec_real(codec, &profile->seconds);
    codec_real(codec, &profile->sampler_seconds);
    codec_real(codec, &profile->rate);
    codec_real(codec, &profile->extra_variance);
    codec_real(codec, &profile->least_variance);
    code_dimension(codec, profile);
    codec_u64(codec, &profile->cycles);
    codec_bool(codec, &profile->emulated);
    codec_u64(codec, &profile->blocked);
    code_blockers(codec, profile->blockers);
    codec_array(codec, profile->samples, code_sample);
    codec_array(codec, profile->histograms, code_histogram);
    codec_bool(codec, &profile->counts_calls);
    codec_u64(codec, &profile->dropped_calls);
    codec_u32(codec, &profile->arc_bytes_needed);
    codec_array(codec, profile->incomplete, code_number);
    codec_array(codec, profile->arcs, code_arc);
    codec_array(codec, profile->blocks, code_block);
}

static void code_frame(Codec *codec, void *item)
{
    StacksFrame *frame = item;
    uint64_t address = frame->address + 1;
    codec_index(codec, &frame->parent);
    codec_u64(codec, &address);
    codec_u16(codec, &frame->context);
    codec_u8(codec, &frame->end);
    codec_real(codec, &frame->count);
    codec_real(codec, &frame->variance);
    frame->address = address - 1;
}

void chunk_stacks(Codec *codec, Stacks *stacks)
{
    uint8_t state = (uint8_t)stacks->state;
    codec_u8(codec, &state);
    codec_real(codec, &stacks->least_variance);
    codec_real(codec, &stacks->stride);
    codec_real(codec, &stacks->seconds);
    codec_array(codec, stacks->frames, code_frame);
    stacks->state = state;
    codec->in.overrun |= state > STACKS_SAMPLED || !stacks_are_valid(stacks);
}
