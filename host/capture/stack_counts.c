#include "capture/stack_counts.h"

#include <fwprof_tree.h>
#include <math.h>
#include <string.h>

/* In squares of the tree's weight. Fitted so that 95% error bars hold; `make bench` checks that. */
#define FRAME_VARIANCE 0.8
#define LEAST_VARIANCE 3.0

typedef struct {
    const uint32_t *words;
    struct fwprof_tree header;
    bool *visited;       /* by offset */
    uint64_t *addresses; /* by function id */
    guint ids;
    Stacks *stacks;
} Reader;

/* A link that is still to be followed. */
typedef struct {
    uint32_t offset;
    uint32_t parent; /* in `stacks` */
} Link;

static uint16_t field(const uint32_t *words, size_t offset)
{
    return (uint16_t)(words[offset / 4] >> offset % 4 * 8);
}

/* A function's start may belong to another one inside it, so this goes by the spans. */
static uint64_t *addresses_by_id(const Program *program)
{
    uint64_t *owned = g_new0(uint64_t, program->functions->len);
    for (guint i = 0; i < program->functions->len; i++) {
        owned[i] = program_function(program, i)->start;
    }
    for (guint i = program->spans->len; i-- > 0;) {
        const ProgramSpan *span = &g_array_index(program->spans, ProgramSpan, i);
        owned[span->index] = span->start;
    }
    uint64_t *addresses = g_new0(uint64_t, program->walked->len);
    for (guint id = 0; id < program->walked->len; id++) {
        uint32_t function = g_array_index(program->walked, uint32_t, id);
        addresses[id] = function != PROGRAM_NONE ? owned[function] : STACKS_NO_FUNCTION;
    }
    g_free(owned);
    return addresses;
}

static bool add_frame(Reader *reader, Link link, uint16_t id, uint16_t value)
{
    StacksFrame frame = {.parent = link.parent, .address = STACKS_NO_FUNCTION};
    if (link.parent == PROGRAM_NONE) {
        frame.context = id % (1U << FWPROF_CONTEXT_BITS);
        frame.end = (uint8_t)(id >> FWPROF_CONTEXT_BITS);
    } else if (id < reader->ids) {
        frame.address = reader->addresses[id];
    }
    if (value % 2 != 0) {
        frame.count = ldexp(value >> 1, link.offset < reader->header.unhalved ? -1 : 0);
    }
    g_array_append_val(reader->stacks->frames, frame);
    return link.parent == PROGRAM_NONE ? id >> FWPROF_CONTEXT_BITS < STACKS_NO_ROOM
                                       : id < reader->ids;
}

/* A node that was made after it was read ends its list: the later ones are newer still. */
static bool visit(Reader *reader, Link link, GArray *links)
{
    const uint32_t first = sizeof(struct fwprof_tree);
    if (link.offset == 0 || link.offset >= reader->header.used) {
        return true;
    }
    if (link.offset < first || (link.offset - first) % sizeof(struct fwprof_node) != 0 ||
        reader->visited[link.offset]) {
        return false;
    }
    reader->visited[link.offset] = true;
    uint16_t id = field(reader->words, link.offset + offsetof(struct fwprof_node, id));
    uint16_t value = field(reader->words, link.offset + offsetof(struct fwprof_node, value));
    uint16_t next = field(reader->words, link.offset + offsetof(struct fwprof_node, next));
    if (id == FWPROF_FREE_NODE) {
        return true;
    }
    Link more[] = {{next, link.parent}, {value % 2 == 0 ? value : 0, reader->stacks->frames->len}};
    g_array_append_vals(links, more, G_N_ELEMENTS(more));
    return add_frame(reader, link, id, value);
}

static bool read_frames(Reader *reader)
{
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    Link top = {field(reader->words, offsetof(struct fwprof_tree, top.value)), PROGRAM_NONE};
    g_array_append_val(links, top);
    for (guint i = 0; i < links->len; i++) {
        if (!visit(reader, g_array_index(links, Link, i), links)) {
            return false;
        }
    }
    if (reader->header.lost > 0) {
        StacksFrame lost = {.address = STACKS_NO_FUNCTION,
                            .count = reader->header.lost,
                            .parent = PROGRAM_NONE,
                            .end = STACKS_NO_ROOM};
        g_array_append_val(reader->stacks->frames, lost);
    }
    return true;
}

static bool is_sound(const struct fwprof_tree *header, uint32_t size)
{
    return header->used >= sizeof *header && header->used <= size &&
           (header->used - sizeof *header) % sizeof(struct fwprof_node) == 0;
}

/* Adding to an empty tree merges each function's leaf with its branch. */
static bool read_stacks(Stacks *stacks, const Program *program, const uint32_t *words,
                        const struct fwprof_tree *header)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StacksFrame));
    bool *visited = g_new0(bool, header->used);
    uint64_t *addresses = addresses_by_id(program);
    Stacks apart = {.frames = frames, .stride = header->skipped + 1.0};
    Reader reader = {words, *header, visited, addresses, program->walked->len, &apart};
    bool sound = read_frames(&reader) && stacks_are_valid(&apart);
    if (sound) {
        g_auto(Tally) tally = {0};
        stacks_add(stacks, &tally, &apart);
    }
    g_free(visited);
    g_free(addresses);
    return sound;
}

static void add_noise(Stacks *stacks, uint32_t weight)
{
    double square = (double)weight * (weight - 1.0);
    stacks->least_variance = LEAST_VARIANCE * square;
    for (guint i = 0; i < stacks->frames->len; i++) {
        stacks_frame(stacks, i)->variance = FRAME_VARIANCE * square;
    }
}

static StacksState find_state(const Program *program, const struct fwprof_tree *header)
{
    switch (header->status) {
    case FWPROF_UNWIND_UNPATCHED:
        return STACKS_UNPATCHED;
    case FWPROF_UNWIND_STALE:
        return STACKS_STALE;
    case FWPROF_UNWIND_GOOD:
        return program->walked->len > 0 ? STACKS_SAMPLED : STACKS_UNPATCHED;
    default:
        return STACKS_DAMAGED;
    }
}

void stack_counts_add(Profile *profile, const Program *program, const uint32_t *words,
                      uint32_t size, uint32_t timer_hz)
{
    Stacks *stacks = &profile->stacks;
    struct fwprof_tree header;
    memcpy(&header, words, sizeof header);
    stacks->state = find_state(program, &header);
    if (stacks->state == STACKS_SAMPLED &&
        !(is_sound(&header, size) && read_stacks(stacks, program, words, &header))) {
        stacks->state = STACKS_DAMAGED;
    }
    if (stacks->state == STACKS_DAMAGED) {
        return;
    }
    add_noise(stacks, header.weight);
    double count = stacks_count(stacks);
    double samples = (double)(profile_sample_count(profile) - profile->blocked);
    stacks_scale(stacks, count > 0 ? samples / count : 1);
    double part = samples < count && header.skipped == 0 ? samples / count : 1;
    /* A running target has gone on since its samples were read. */
    double seconds = (ldexp(header.ticks[1], 32) + header.ticks[0]) / timer_hz * part;
    stacks->seconds = MAX(0, MIN(seconds, profile->seconds - profile->sampler_seconds));
    profile->sampler_seconds += stacks->seconds;
}
