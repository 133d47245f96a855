/* What the sections of gprof's layout share. */
#ifndef OUTPUT_GPROF_PAGE_H
#define OUTPUT_GPROF_PAGE_H

#include "output/classic_time.h"
#include "output/gprof_text.h"
#include "output/text.h"

struct GprofPage {
    GString *out;
    const GprofReport *report;
    const GprofStyle *style;
    ClassicTime time;
    GprofDrain drain;
    void *context;
    bool begun;
};

/* Starts a section, after a form feed unless it is the first. */
void gprof_page_begin(GprofPage *page);

void gprof_page_end_line(GprofPage *page);

/* A source file's name, with its folders if those were asked for. */
const char *gprof_page_file(const GprofPage *page, uint32_t source);

/* A row's name; by line, with the place where it starts, or with `place`. */
void gprof_page_name(const GprofPage *page, GString *out, uint32_t id);
void gprof_page_name_at(const GprofPage *page, GString *out, uint32_t id, ProgramLine place);

/* " <cycle N>" for a member, then " [N]", which is " (N)" unless it is `linked` to its entry. */
void gprof_page_tag(const GprofPage *page, GString *out, uint32_t id, bool linked);

/* "[N]" or "(N)". */
void gprof_page_number(const GprofPage *page, GString *out, uint32_t entry, bool linked);

/* `no_time` ends the line if `total` is 0. */
void gprof_page_granularity(GprofPage *page, double total, const char *no_time);

#endif
