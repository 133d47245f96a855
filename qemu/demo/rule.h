/* Alarm rules, as a user would configure them: "(m-512)*(m-512)+s*40". */
#ifndef DEMO_RULE_H
#define DEMO_RULE_H

#include <stdint.h>

/* A rule has numbers, + - *, brackets, m for the median and s for the swing. */
int32_t rule_evaluate(const char *rule, int32_t median, int32_t swing);

#endif
