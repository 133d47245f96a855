/* The flat profile, for reading. */
#ifndef OUTPUT_FLAT_TEXT_H
#define OUTPUT_FLAT_TEXT_H

#include "model/report.h"
#include "output/text.h"

void flat_text(GString *out, const TextStyle *style, const Flat *flat, const Selection *selection);

#endif
