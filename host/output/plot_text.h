#ifndef OUTPUT_PLOT_TEXT_H
#define OUTPUT_PLOT_TEXT_H

#include "model/plot.h"
#include "output/text.h"

/* How many columns of a plot fit between its two scales. */
guint plot_text_columns(const TextStyle *style);

void plot_text(GString *out, const TextStyle *style, const Plot *plot);

/* Says what was plotted, and what could not be. */
char *plot_text_caption(const Plot *plot);

#endif
