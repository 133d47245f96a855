/* Any report as one JSON object. docs/reports.md has the schema. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "model/listing.h"
#include "model/tree.h"

/* `graph` may be NULL. So may `listings`; otherwise it has a Listing for each selected row. */
void json_report(GString *out, const Flat *flat, const Graph *graph, const Selection *selection,
                 const GPtrArray *listings);

/* The same, and the chosen nodes of a tree. */
void json_tree_report(GString *out, const Graph *graph, const Selection *rows, const Tree *tree,
                      const Selection *nodes);

#endif
