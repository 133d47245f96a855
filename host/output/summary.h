/* What text reports share: the heading, and the columns that they have in common. */
#ifndef OUTPUT_SUMMARY_H
#define OUTPUT_SUMMARY_H

#include "model/report.h"
#include "output/text.h"

#define SUMMARY_SHARE_WIDTH 7
#define SUMMARY_ERROR_WIDTH 6
#define SUMMARY_TIME_WIDTH 10

/* Samples, duration and rate; then the profiler's cost and anything lost; then an empty line. */
void summary_heading(GString *out, const TextStyle *style, const Flat *flat);

/* Why firmware that asks for stacks gave none, and what to do; else NULL. */
const char *summary_stacks_problem(const Profile *profile);

/* Says that totals are measured, and what the stacks lack. */
void summary_stacks(GString *out, const TextStyle *style, const Flat *flat);

/* A row in words: "20.3% (+/- 0.4), 9,120 samples, 1.82 s, 12 calls". */
void summary_figures(GString *out, const Flat *flat, const FlatRow *row);

/* The row's error in percentage points, rounded up so as never to claim more than is known. */
double summary_error(const Flat *flat, const FlatRow *row);

/* A column with an error in those terms, given in samples; blank for 0. */
void summary_error_column(GString *out, const TextStyle *style, const Flat *flat, double error);

/* A number of samples, to the nearest one. */
uint64_t summary_whole(double samples);

/* A percentage. A part that is too small to show is "<0.1%", and never 0. */
void summary_share(GString *out, double part, double whole);

/* What `samples` stand for, in the profile's dimension; blank if that is unknown. */
void summary_time(GString *out, const Flat *flat, double samples);
const char *summary_time_title(const Flat *flat);

/* A width for a column of counts up to `largest`, with room for a mark and for `title`. */
unsigned summary_count_width(uint64_t largest, const char *title);
unsigned summary_calls_width(const Flat *flat);

/* A count of calls, with ">=" before a lower bound. */
void summary_calls(GString *out, uint64_t calls, bool lower_bound, unsigned width);

/* The row's label and a note on what it is, fitted to the terminal; without a newline. */
void summary_name(GString *out, const TextStyle *style, const Flat *flat, const FlatRow *row,
                  const char *note);

/* Says how many rows the filters left out, and ends the line. */
void summary_hidden(GString *out, const TextStyle *style, const Selection *selection);

#endif
