/* Shares a function's samples among its source lines and instructions. */
#ifndef ANALYSIS_ANNOTATE_H
#define ANALYSIS_ANNOTATE_H

#include "model/listing.h"
#include "model/report.h"

/* Every sampled address range in the profile, for annotate_fill(). */
GArray *annotate_gather(const Program *program, const Profile *profile);

/* Fills the listing's lines, short of their `file`, and the `self` of its instructions. Lines that
 * made no code are included where they join or frame those that did. */
void annotate_fill(const Program *program, const GArray *gathered, Listing *listing);

#endif
