#include "output/plot_svg.h"

#include "output/plot_text.h"

#include <inttypes.h>

enum {
    WIDTH = 960,
    LEFT = 80,
    RIGHT = 880,
    TOP = 70,
    BOTTOM = 390,
    LINE = 20,
    TICKS = 4
};

#define BAR_COLOUR "#2f6fb3"
#define CURVE_COLOUR "#c8551b"

static void append_text(GString *out, const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    text_escaped(printable, text);
    g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
    g_string_append(out, escaped);
}

static void append_label(GString *out, double x, double y, const char *attributes,
                         const char *format, ...) G_GNUC_PRINTF(5, 6);

static void append_label(GString *out, double x, double y, const char *attributes,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    append_text(out, text);
    g_string_append(out, "</text>\n");
}

static double x_of(const Plot *plot, double column)
{
    return LEFT + (RIGHT - LEFT) * column / plot->count;
}

static double y_of(double fraction)
{
    return BOTTOM - (BOTTOM - TOP) * fraction;
}

static void append_scales(GString *out, const Plot *plot)
{
    append_label(out, LEFT, TOP - LINE, "fill=\"" BAR_COLOUR "\"", "share of the time");
    append_label(out, RIGHT, TOP - LINE, "text-anchor=\"end\" fill=\"" CURVE_COLOUR "\"",
                 "cumulative");
    for (guint tick = 0; tick <= TICKS; tick++) {
        double level = (double)tick / TICKS;
        g_string_append_printf(out, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT,
                               y_of(level), RIGHT);
        append_label(out, LEFT - 8, y_of(level) + 4, "text-anchor=\"end\" fill=\"" BAR_COLOUR "\"",
                     "%.3g%%", 100 * level * plot->tallest);
        append_label(out, RIGHT + 8, y_of(level) + 4, "fill=\"" CURVE_COLOUR "\"", "%.0f%%",
                     100 * level);
        guint column = plot->count * tick / TICKS;
        g_string_append_printf(out, "<path d=\"M%.1f %dv5\" stroke=\"#444\"/>\n",
                               x_of(plot, column), BOTTOM);
        append_label(out, x_of(plot, column), BOTTOM + LINE, "text-anchor=\"middle\"",
                     "0x%08" PRIx64, tick < TICKS ? plot->columns[column].address : plot->end);
    }
}

static void append_column(GString *out, const Plot *plot, guint index)
{
    const PlotColumn *column = &plot->columns[index];
    if (column->after_gap) {
        g_string_append_printf(out,
                               "<path d=\"M%.1f %dV%d\" stroke=\"#888\" stroke-dasharray=\"4\">"
                               "<title>a jump in address</title></path>\n",
                               x_of(plot, index), TOP, BOTTOM);
    }
    if (column->name == NULL) {
        return;
    }
    double top = MIN(y_of(column->share / plot->tallest), BOTTOM - 1);
    g_string_append_printf(out,
                           "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
                           "fill=\"" BAR_COLOUR "\"><title>%.2f%% at 0x%08" PRIx64 ": ",
                           x_of(plot, index), top, x_of(plot, 1) - LEFT, BOTTOM - top,
                           100 * column->share, column->address);
    append_text(out, column->name);
    g_string_append(out, "</title></rect>\n");
}

static void append_curve(GString *out, const Plot *plot)
{
    g_string_append_printf(out,
                           "<polyline fill=\"none\" stroke=\"" CURVE_COLOUR
                           "\" stroke-width=\"2\" points=\"%d,%.1f",
                           LEFT, y_of(plot->before));
    for (guint i = 0; i < plot->count; i++) {
        g_string_append_printf(out, " %.1f,%.1f", x_of(plot, i + 1),
                               y_of(plot->columns[i].cumulative));
    }
    g_string_append(out, "\"/>\n");
}

/* Names go in a key under the plot, where no two can overlap. */
static void append_peaks(GString *out, const Plot *plot)
{
    for (guint i = 0; i < plot->peak_count; i++) {
        const PlotColumn *column = &plot->columns[plot->peaks[i]];
        double y = BOTTOM + LINE * (2.5 + i);
        append_label(out, x_of(plot, plot->peaks[i] + 0.5), y_of(column->share / plot->tallest) - 4,
                     "text-anchor=\"middle\" font-weight=\"bold\"", "%c", 'A' + i);
        append_label(out, LEFT, y, "font-weight=\"bold\"", "%c", 'A' + i);
        append_label(out, LEFT + 65, y, "text-anchor=\"end\"", "%.1f%%", 100 * column->share);
        append_label(out, LEFT + 80, y, "", "0x%08" PRIx64, column->address);
        append_label(out, LEFT + 220, y, "", "%s", column->name);
    }
}

void plot_svg(GString *out, const Plot *plot)
{
    guint height = BOTTOM + LINE * (plot->peak_count + 3);
    g_autofree char *caption = plot_text_caption(plot);
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                           "viewBox=\"0 0 %d %u\" font-family=\"sans-serif\" font-size=\"13\">\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                           WIDTH, height, WIDTH, height);
    append_label(out, LEFT, LINE + 4, "font-size=\"15\" font-weight=\"bold\"", "%s", caption);
    append_scales(out, plot);
    for (guint i = 0; i < plot->count; i++) {
        append_column(out, plot, i);
    }
    append_curve(out, plot);
    append_peaks(out, plot);
    g_string_append(out, "</svg>\n");
}
