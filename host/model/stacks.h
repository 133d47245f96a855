/* Sampled call stacks, by address, as a tree of frames. */
#ifndef MODEL_STACKS_H
#define MODEL_STACKS_H

#include "model/program.h"
#include "model/tally.h"

#include <fwprof_unwind.h>
#include <stdbool.h>

#define STACKS_NO_FUNCTION UINT64_MAX /* in place of an address */

/* A capture stores these numbers, and a sum takes the greatest. */
typedef enum {
    STACKS_OFF,
    STACKS_UNPATCHED,
    STACKS_STALE,
    STACKS_DAMAGED,
    STACKS_SAMPLED,
} StacksState;

/* How stacks end that found no room in the tree; the other ways are a walk's. */
#define STACKS_NO_ROOM (FWPROF_WALK_UNREADABLE + 1)
#define STACKS_ENDS (STACKS_NO_ROOM + 1)

/* A frame with no parent is no function's: it says where the stacks under it ran. */
typedef struct {
    uint64_t address; /* inside the function */
    double count;     /* the samples that had this as their innermost frame */
    double variance;  /* what a full tree adds to that of the samples with this frame */
    uint32_t parent;  /* an earlier frame, or PROGRAM_NONE */
    uint16_t context; /* the exception number; 0 in thread mode */
    uint8_t end;      /* an fwprof_walk_end, or STACKS_NO_ROOM */
} StacksFrame;

typedef struct {
    StacksState state;
    GArray *frames;        /* StacksFrame; a stack may repeat */
    double least_variance; /* what a full tree adds for any function, which may have lost frames */
    double stride;         /* after a long run, the tree takes only one sample in this many */
    double seconds; /* spent on stacks, while sampling stood still: no sample stands for them */
} Stacks;

/* Whether every parent leads somewhere, at most 255 deep. For readers of stacks. */
bool stacks_are_valid(const Stacks *stacks);

/* `tally` serves `total->frames`. */
void stacks_add(Stacks *total, Tally *tally, const Stacks *part);

void stacks_scale(Stacks *stacks, double weight);

double stacks_count(const Stacks *stacks);

/* Samples in the profiler's own code are charged to no caller, so they count as whole. */
void stacks_count_by_end(const Stacks *stacks, const Program *program, double counts[STACKS_ENDS]);

static inline StacksFrame *stacks_frame(const Stacks *stacks, uint32_t index)
{
    return &g_array_index(stacks->frames, StacksFrame, index);
}

#endif
