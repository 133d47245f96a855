/* Times in the classic layouts, whose columns are plain numbers of seconds. */
#ifndef OUTPUT_CLASSIC_TIME_H
#define OUTPUT_CLASSIC_TIME_H

#include "model/report.h"

typedef struct {
    double period;     /* of one sample, in `unit` */
    const char *unit;  /* "seconds", another dimension, or "samples" if the rate is unknown */
    char letter;       /* its abbreviation */
    unsigned decimals; /* the classic two, or as many as it takes to show one sample */
    unsigned digits;   /* the characters that the whole run's time takes */
} ClassicTime;

ClassicTime classic_time(const Flat *flat);

/* A space, then the time in at least `width` columns. */
void classic_time_append(GString *out, const ClassicTime *time, double samples, unsigned width);

/* A space, then two decimals in 8 columns; more where those would show a time as 0.00. */
void classic_time_per_call(GString *out, double value);

#endif
