/* Keeps sleeping firmware near real time, by choosing how long QEMU naps at each WFI. */
#ifndef DEBUG_PORT_PACE_H
#define DEBUG_PORT_PACE_H

#include "machine/monitor.h"

typedef struct {
    double nap_us;
    int64_t measured_at_us; /* 0 before the first time */
    int64_t lead_ms;
} Pace;

/* Measures the pace since the last call, and returns the nap that corrects it. */
unsigned pace_choose_nap_us(Pace *pace, Monitor *monitor);

#endif
