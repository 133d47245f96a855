#include "output/prof_text.h"

#include "output/classic_time.h"
#include "output/text.h"

#define TIME_WIDTH 9
#define CALLS_WIDTH 10

void prof_text(GString *out, const Flat *flat, const GArray *ids)
{
    ClassicTime time = classic_time(flat);
    unsigned width = MAX(time.digits, TIME_WIDTH);
    g_autoptr(GString) unit = g_string_new(NULL);
    text_escaped(unit, time.unit);
    g_string_append_printf(out, " %%time %*s %*s  name\n", (int)width, unit->str, CALLS_WIDTH,
                           "calls");
    for (guint i = 0; i < ids->len; i++) {
        const FlatRow *row = flat_row(flat, g_array_index(ids, uint32_t, i));
        text_fixed(out, flat->samples > 0 ? 100 * row->self / (double)flat->samples : 0, 1, 6);
        classic_time_append(out, &time, row->self, width);
        if (row->counted) {
            text_spaces(out, 1);
            text_integer(out, row->calls, CALLS_WIDTH);
        }
        text_spaces(out, row->counted ? 2 : CALLS_WIDTH + 3);
        text_escaped(out, row->label);
        g_string_append_c(out, '\n');
    }
}
