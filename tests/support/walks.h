/* Checks the target's stack walker against the emulator's shadow stack. */
#ifndef SUPPORT_WALKS_H
#define SUPPORT_WALKS_H

#include "support/rig.h"

typedef struct {
    const char *board;
    const char *flags;
    bool clang;
    bool classes; /* with the C++ part */
    unsigned samples;
} WalksBuild;

typedef struct {
    uint64_t walks;
    uint64_t right;    /* whole, and equal to the shadow stack */
    uint64_t cut;      /* said to be so, and right as far as it goes */
    uint64_t too_deep; /* of those cut */
    uint64_t wrong;
    uint64_t frames;
} WalksScore;

typedef struct {
    unsigned table; /* bytes */
    unsigned code;
    unsigned calls_compared; /* with .debug_frame */
    unsigned calls_agreed;
} WalksPatch;

/* Builds app.elf from the walk_*.c workload, with the walker compiled by the same flags. */
void walks_build(const WalksBuild *build);

/* Runs `fwprof patch app.elf`. */
WalksPatch walks_patch(void);

/* Runs app.elf, which has walk_log.c. Lists each walk that is not right in misses.txt. */
WalksScore walks_score(const char *board);

#endif
