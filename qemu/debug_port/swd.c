#include "debug_port/swd.h"

enum {
    LINE_RESET_CLOCKS = 50,
    ACK_OK = 1,
    ACK_FAULT = 4,
};

/* A request is counted from after its start bit. Data ends in a parity bit. */
static const unsigned phase_clocks[] = {
    [SWD_LOST] = 1,        [SWD_RESET] = 1,      [SWD_IDLE] = 1,       [SWD_REQUEST] = 7,
    [SWD_ACKNOWLEDGE] = 3, [SWD_READ_DATA] = 33, [SWD_TURNAROUND] = 2, [SWD_WRITE_DATA] = 33,
};

static uint64_t parity(uint64_t bits)
{
    return (uint64_t)__builtin_parityll(bits);
}

/* From the lowest bit: APnDP, RnW, A[2], A[3], parity, stop (0) and park (1). */
static SwdPhase take_request(Swd *swd, uint64_t bits)
{
    if (parity(bits & 0x1F) != 0 || bits >> 5 != 2) {
        return SWD_LOST;
    }
    swd->request = (DapRequest){.is_ap = bits & 1, .is_read = bits & 2, .address = bits & 0xC};
    swd->accepted = dap_accepts(swd->dap, swd->request);
    swd->to_send = swd->accepted ? ACK_OK : ACK_FAULT;
    if (swd->accepted && swd->request.is_read) {
        uint64_t word = dap_read(swd->dap, swd->request);
        swd->to_send |= (word | parity(word) << 32) << phase_clocks[SWD_ACKNOWLEDGE];
    }
    return SWD_ACKNOWLEDGE;
}

static SwdPhase take_data(Swd *swd, uint64_t bits)
{
    if (parity(bits) != 0) {
        return SWD_LOST;
    }
    if (swd->accepted) {
        dap_write(swd->dap, swd->request, (uint32_t)bits);
    }
    return SWD_IDLE;
}

/* Data follows a FAULT too, as with overrun detection, which OpenOCD turns on. */
static SwdPhase finish_phase(Swd *swd, uint64_t bits)
{
    switch (swd->phase) {
    case SWD_RESET:
        return bits ? SWD_RESET : SWD_IDLE;
    case SWD_IDLE:
        return bits ? SWD_REQUEST : SWD_IDLE;
    case SWD_REQUEST:
        return take_request(swd, bits);
    case SWD_ACKNOWLEDGE:
        return swd->request.is_read ? SWD_READ_DATA : SWD_TURNAROUND;
    case SWD_READ_DATA:
        return SWD_IDLE;
    case SWD_TURNAROUND:
        return SWD_WRITE_DATA;
    case SWD_WRITE_DATA:
        return take_data(swd, bits);
    default:
        return SWD_LOST;
    }
}

static void enter_phase(Swd *swd, SwdPhase phase)
{
    swd->phase = phase;
    swd->clocks = 0;
    swd->received = 0;
}

bool swd_clock(Swd *swd, bool level)
{
    bool driven = swd->to_send & 1;
    swd->to_send >>= 1;
    swd->received |= (uint64_t)level << swd->clocks++;
    swd->ones = level ? swd->ones + 1 : 0;
    if (swd->ones >= LINE_RESET_CLOCKS) {
        enter_phase(swd, SWD_RESET);
    } else if (swd->clocks == phase_clocks[swd->phase]) {
        enter_phase(swd, finish_phase(swd, swd->received));
    }
    return driven;
}
