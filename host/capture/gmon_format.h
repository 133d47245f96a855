/* What the reader and the writer of GNU's gmon.out agree on. */
#ifndef CAPTURE_GMON_FORMAT_H
#define CAPTURE_GMON_FORMAT_H

#include "model/program.h"

#include <string.h>

#define GMON_MAGIC "gmon"
#define GMON_VERSION 1
#define GMON_HEADER_SIZE 20
#define GMON_DIMENSION_SIZE 15

enum {
    GMON_HISTOGRAM,
    GMON_ARC,
    GMON_BLOCKS
};

/* We fill the header's 12 spare bytes: this mark, a byte that is 1 if every caller is a return
 * address less GMON_CALL_STEP, and the start of the program's identity. */
#define GMON_MARK "fwp"
#define GMON_MARK_OFFSET 8
#define GMON_IDENTITY_SIZE 8

/* A return address may lie in the next function, if the callee never returns. This much less is in
 * the call instruction on any machine. */
#define GMON_CALL_STEP 2

/* Buckets above all Cortex-M code. GNU gprof counts them in its total and gives them no row. */
#define GMON_OTHER_STATE 0xFFFFFFFAU
#define GMON_BLOCKED 0xFFFFFFFCU

/* GNU gprof drops an arc, count and all, unless a symbol covers its caller. The call hook calls
 * nothing, so these offsets into it stand for the callers that are not code. */
enum {
    GMON_FROM_INTERRUPT = 0,
    GMON_FROM_UNKNOWN = 2
};

static inline const ProgramFunction *gmon_call_hook(const Program *program)
{
    for (guint i = 0; i < program->functions->len; i++) {
        const ProgramFunction *function = program_function(program, i);
        if (function->profiler && strcmp(function->symbol, PROGRAM_CALL_HOOK) == 0) {
            return function;
        }
    }
    return NULL;
}

#endif
