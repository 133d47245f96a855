#include "debug_port/pace.h"

#include "debug_port/stall.h"

/* A halt has to wait for the end of a nap. */
#define LONGEST_NAP_US 20000.0

unsigned pace_choose_nap_us(Pace *pace, Monitor *monitor)
{
    Pace now = {.nap_us = STALL_FIRST_NAP_US, .measured_at_us = g_get_monotonic_time()};
    if (monitor_get_lead_ms(monitor, &now.lead_ms) && pace->measured_at_us != 0) {
        double real_ms = (double)(now.measured_at_us - pace->measured_at_us + 1) / 1000;
        double speed = 1 + (double)(now.lead_ms - pace->lead_ms) / real_ms;
        now.nap_us = CLAMP(pace->nap_us * speed, 1, LONGEST_NAP_US);
    }
    *pace = now;
    return (unsigned)now.nap_us;
}
