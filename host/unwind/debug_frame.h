/* Checks the rules against .debug_frame, at calls only: elsewhere compilers leave it incomplete. */
#ifndef UNWIND_DEBUG_FRAME_H
#define UNWIND_DEBUG_FRAME_H

#include "unwind/code.h"

typedef struct {
    uint32_t compared; /* calls for which both give a frame's size */
    uint32_t disputed;
    const ProgramFunction *first_disputed;
} DebugFrameVerdict;

/* A disputed call loses its rule, so that a stack through it is cut and not wrong. */
DebugFrameVerdict debug_frame_check(Code *code);

#endif
