/* Source and disassembly, with each line's share of its function. */
#ifndef OUTPUT_ANNOTATE_TEXT_H
#define OUTPUT_ANNOTATE_TEXT_H

#include "model/listing.h"
#include "model/report.h"
#include "output/text.h"

/* `flat` is by function, and `listings` holds Listing. */
void annotate_text(GString *out, const TextStyle *style, const Flat *flat,
                   const GPtrArray *listings);

#endif
