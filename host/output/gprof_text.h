/* The layouts of GNU and BSD gprof. Scripts and gprof2dot read them, so the headings, the columns
 * and the form feeds are those tools'. */
#ifndef OUTPUT_GPROF_TEXT_H
#define OUTPUT_GPROF_TEXT_H

#include "model/gprof.h"
#include "model/listing.h"

typedef struct {
    bool bsd;
    bool brief;
    bool full_paths;
    bool mangled;
    bool with_files;       /* each name has its file and line */
    unsigned width;        /* of the index */
    unsigned table_length; /* of the busiest lines, under an annotated file */
} GprofStyle;

/* A large report is many megabytes, so it is handed on as it is written. This empties `text`. */
typedef void (*GprofDrain)(GString *text, void *context);

typedef struct GprofPage GprofPage;

/* `report` and `style` must outlive the page. */
GprofPage *gprof_page_new(const GprofReport *report, const GprofStyle *style, GprofDrain drain,
                          void *context);

/* Drains the rest. */
void gprof_page_finish(GprofPage *page);

void gprof_text_cuts(GprofPage *page, uint32_t cycle_limit);
void gprof_text_flat(GprofPage *page);
void gprof_text_graph(GprofPage *page);
void gprof_text_index(GprofPage *page);
void gprof_text_executions(GprofPage *page);

/* One current source file, beside the `count` annotations that are in it. */
void gprof_text_source(GprofPage *page, const ListingFile *file, const GprofCount *counts,
                       guint count);

#endif
