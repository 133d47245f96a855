/* Adds up profiles of one program, holding no more than their distinct addresses. */
#ifndef MODEL_SUM_H
#define MODEL_SUM_H

#include "model/profile.h"

typedef struct Sum Sum;

Sum *sum_new(void);
void sum_free(Sum *sum);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sum, sum_free)

/* Takes `profile` over. Fails if it measures something else, or another program, than the earlier
 * ones. */
bool sum_add(Sum *sum, Profile *profile, GError **error);

/* The total, once at least one profile was added. Where rates differ, samples are weighted by the
 * time that they stand for, keeping both their number and the total time. */
Profile *sum_finish(Sum *sum);

#endif
