/* Stacks count each function's own samples a second time, with noise of their own. */
#ifndef ANALYSIS_SHARPEN_H
#define ANALYSIS_SHARPEN_H

#include "model/report.h"

/* Where a full sample table has blurred the functions' rows, weighs them against the innermost
 * frames of the stacks, each by its precision. The rows stay whole and keep their sum. */
void sharpen_functions(Flat *flat);

#endif
