/* The target's end of the Serial Wire Debug line, a clock at a time. */
#ifndef DEBUG_PORT_SWD_H
#define DEBUG_PORT_SWD_H

#include "debug_port/dap.h"

typedef enum {
    SWD_LOST, /* until a line reset */
    SWD_RESET,
    SWD_IDLE,
    SWD_REQUEST,
    SWD_ACKNOWLEDGE,
    SWD_READ_DATA,
    SWD_TURNAROUND,
    SWD_WRITE_DATA,
} SwdPhase;

typedef struct {
    Dap *dap;
    SwdPhase phase;
    unsigned clocks;   /* so far in this phase */
    uint64_t received; /* likewise; the first bit is the lowest */
    uint64_t to_send;
    unsigned ones; /* in a row */
    DapRequest request;
    bool accepted;
} Swd;

/* Takes the level that the host drives, if it does, and returns the target's after the edge. */
bool swd_clock(Swd *swd, bool level);

#endif
