#include "output/classic_time.h"

#include "output/text.h"

#include <math.h>

#define CLASSIC_DECIMALS 2
#define MOST_DECIMALS 10
#define PER_CALL_WIDTH 8

/* The decimals at which `value` is about one unit of the last place, or more. */
static unsigned decimals_for(double value, unsigned most)
{
    unsigned decimals = CLASSIC_DECIMALS;
    for (value *= 100; value > 0 && value < 0.95 && decimals < most; decimals++) {
        value *= 10;
    }
    return decimals;
}

ClassicTime classic_time(const Flat *flat)
{
    const Profile *profile = flat->profile;
    ClassicTime time = {.period = flat->period, .unit = "seconds", .letter = 's'};
    if (flat->period <= 0 && flat->samples > 0) {
        time.period = 1;
        time.unit = "samples";
    } else if (profile->dimension[0] != '\0') {
        time.unit = profile->dimension;
        time.letter = g_ascii_isgraph(profile->dimension_letter) ? profile->dimension_letter : '?';
    }
    time.decimals = decimals_for(time.period, MOST_DECIMALS);
    double whole = time.period * (double)flat->samples;
    time.digits = (unsigned)log10(MAX(whole + 0.5, 1)) + 2 + time.decimals;
    return time;
}

void classic_time_append(GString *out, const ClassicTime *time, double samples, unsigned width)
{
    g_string_append_c(out, ' ');
    text_fixed(out, samples * time->period, time->decimals, width);
}

void classic_time_per_call(GString *out, double value)
{
    g_string_append_c(out, ' ');
    unsigned decimals = value < 0.005 ? decimals_for(value, PER_CALL_WIDTH - 2) : CLASSIC_DECIMALS;
    text_fixed(out, value, decimals, PER_CALL_WIDTH);
}
