/* What libfwprof adds to the smallest firmware that uses it, calls and padding included. */
#ifndef SUPPORT_FOOTPRINT_H
#define SUPPORT_FOOTPRINT_H

#define FOOTPRINT_WITH_ARCS "-u __gnu_mcount_nc"

/* The library's sources, for building them with the firmware. */
#define FOOTPRINT_SOURCES "\"$SOURCE\"/target/src/*.[cS] \"$SOURCE\"/target/clocks/*.[cS]"

typedef struct {
    long flash;
    long ram;
} Footprint;

Footprint footprint_measure(const char *board, const char *flags);

#endif
