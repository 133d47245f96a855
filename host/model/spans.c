#include "model/spans.h"

#include "model/sort.h"

ProgramSpan spans_at(const GArray *spans, uint64_t address)
{
    return spans_after(spans, sort_count_up_to(spans, address), address);
}

ProgramSpan spans_after(const GArray *spans, guint before, uint64_t address)
{
    const ProgramSpan *all = (const ProgramSpan *)(void *)spans->data;
    if (before > 0 && address < all[before - 1].end) {
        return all[before - 1];
    }
    return (ProgramSpan){.start = before > 0 ? all[before - 1].end : 0,
                         .end = before < spans->len ? all[before].start : UINT64_MAX,
                         .index = PROGRAM_NONE};
}

void spans_flatten(const GArray *nested, GArray *disjoint)
{
    const ProgramSpan *all = (const ProgramSpan *)(void *)nested->data;
    guint *open = g_new(guint, nested->len + 1);
    guint depth = 0;
    uint64_t done = 0;
    for (guint next = 0; next <= nested->len; next++) {
        uint64_t limit = next < nested->len ? all[next].start : UINT64_MAX;
        while (depth > 0 && done < limit) {
            const ProgramSpan *inner = &all[open[depth - 1]];
            if (inner->end <= done) {
                depth--;
                continue;
            }
            ProgramSpan piece = {done, MIN(inner->end, limit), inner->index};
            g_array_append_val(disjoint, piece);
            done = piece.end;
        }
        open[depth++] = next;
        done = limit;
    }
    g_free(open);
}
