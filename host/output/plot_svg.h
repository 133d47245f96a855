#ifndef OUTPUT_PLOT_SVG_H
#define OUTPUT_PLOT_SVG_H

#include "model/plot.h"

#define PLOT_SVG_COLUMNS 200

void plot_svg(GString *out, const Plot *plot);

#endif
