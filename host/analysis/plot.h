#ifndef ANALYSIS_PLOT_H
#define ANALYSIS_PLOT_H

#include "model/plot.h"
#include "model/report.h"

/* At most `columns` over the code from the fraction `low` of it to `high`. `flat` is by address,
 * and must outlive the result. */
Plot *plot_new(const Flat *flat, double low, double high, guint columns);

#endif
