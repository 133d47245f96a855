#include "output/plot_text.h"

#include <inttypes.h>
#include <math.h>

#define HEIGHT 16
#define ROWS_A_LABEL 4
#define SCALE_WIDTH 8
#define USUAL_WIDTH 80
#define NARROWEST 24

guint plot_text_columns(const TextStyle *style)
{
    unsigned width = style->columns > 0 ? style->columns : USUAL_WIDTH;
    return MAX(width, NARROWEST + 2 * SCALE_WIDTH) - 2 * SCALE_WIDTH;
}

char *plot_text_caption(const Plot *plot)
{
    GString *caption = g_string_new(NULL);
    g_string_append_printf(caption, "%s: time against address, from ", plot->program);
    text_grouped(caption, plot->samples, 0);
    g_string_append(caption, plot->samples == 1 ? " sample" : " samples");
    if (plot->without_address > 0) {
        g_string_append_printf(caption, ", %.1f%% of them with no address",
                               100 * plot->without_address);
    }
    return g_string_free(caption, FALSE);
}

/* Row 1 is the lowest. Any time at all gets a mark there. */
static void append_cell(GString *out, const TextStyle *style, const Plot *plot,
                        const PlotColumn *column, long row)
{
    const gunichar LOWEST_BLOCK = 0x2581; /* the next seven are each an eighth taller */
    double height = column->share > 0 ? HEIGHT * column->share / plot->tallest : 0;
    long eighths = MAX(lround(8 * height), height > 0) - 8 * (row - 1);
    if (eighths >= (style->unicode || row == 1 ? 1 : 4)) {
        text_colour(out, style, TEXT_BAR);
        g_string_append_unichar(out, style->unicode ? LOWEST_BLOCK + (gunichar)MIN(eighths, 8) - 1
                                     : eighths >= 4 ? '#'
                                                    : '_');
        text_colour(out, style, TEXT_PLAIN);
    } else {
        bool on_curve = MAX(lround(ceil(HEIGHT * column->cumulative - 1e-9)), 1) == row;
        g_string_append_c(out, on_curve ? '*' : ' ');
    }
}

static void append_row(GString *out, const TextStyle *style, const Plot *plot, long row)
{
    bool labelled = row % ROWS_A_LABEL == 0;
    double level = 100.0 * (double)row / HEIGHT;
    if (labelled) {
        g_string_append_printf(out, "%*.*f%% +", SCALE_WIDTH - 3, plot->tallest < 0.1 ? 2 : 1,
                               level * plot->tallest);
    } else {
        text_right(out, "|", SCALE_WIDTH);
    }
    for (guint i = 0; i < plot->count; i++) {
        append_cell(out, style, plot, &plot->columns[i], row);
    }
    if (labelled) {
        g_string_append_printf(out, "+ %3.0f%%\n", level);
    } else {
        g_string_append(out, "|\n");
    }
}

static void append_axis(GString *out, const Plot *plot)
{
    text_right(out, "+", SCALE_WIDTH);
    size_t axis = out->len;
    for (guint i = 0; i < plot->count; i++) {
        g_string_append_c(out, plot->columns[i].after_gap ? '/' : '-');
    }
    for (guint i = 0; i < plot->peak_count; i++) {
        out->str[axis + plot->peaks[i]] = (char)('A' + i);
    }
    g_autofree char *low = g_strdup_printf("0x%08" PRIx64, plot->columns[0].address);
    g_autofree char *high = g_strdup_printf(" 0x%08" PRIx64, plot->end);
    g_string_append_printf(out, "+\n%*s%s", SCALE_WIDTH, "", low);
    text_right(out, high, plot->count - MIN(plot->count, (guint)strlen(low)));
    g_string_append_c(out, '\n');
}

void plot_text(GString *out, const TextStyle *style, const Plot *plot)
{
    g_autofree char *caption = plot_text_caption(plot);
    text_paragraph(out, style, TEXT_STRONG, caption);
    text_paragraph(out, style, TEXT_FAINT,
                   "Bars: left scale. *: cumulative, right scale. /: a jump in address.");
    g_string_append_c(out, '\n');
    for (long row = HEIGHT; row > 0; row--) {
        append_row(out, style, plot, row);
    }
    append_axis(out, plot);
    for (guint i = 0; i < plot->peak_count; i++) {
        const PlotColumn *column = &plot->columns[plot->peaks[i]];
        g_string_append_printf(out, "%s%*c %5.1f%%  0x%08" PRIx64 "  ", i == 0 ? "\n" : "",
                               SCALE_WIDTH, 'A' + i, 100 * column->share, column->address);
        text_fitted(out, style, column->name, 0);
        g_string_append_c(out, '\n');
    }
}
