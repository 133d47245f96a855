#ifndef OUTPUT_PROF_TEXT_H
#define OUTPUT_PROF_TEXT_H

#include "model/report.h"

/* prof's table of the rows whose ids, each a uint32_t, are given. */
void prof_text(GString *out, const Flat *flat, const GArray *ids);

#endif
