/* The call graph, for reading: each function with its callers and callees. */
#ifndef OUTPUT_GRAPH_TEXT_H
#define OUTPUT_GRAPH_TEXT_H

#include "model/report.h"
#include "output/text.h"

/* `selection` is ordered by total time. */
void graph_text(GString *out, const TextStyle *style, const Graph *graph,
                const Selection *selection);

#endif
