#include "debug_port/dap.h"

#define AHB_AP_IDR 0x24770011U
#define NO_ROM_TABLE 0xFFFFFFFFU
#define CONTROL_POWER_REQUESTS 0x50000000U
#define CONTROL_WRITABLE (CONTROL_POWER_REQUESTS | 1U)

enum {
    DP_IDCODE_OR_ABORT = 0x0,
    DP_CONTROL = 0x4,
    DP_SELECT = 0x8,
    DP_RDBUFF = 0xC,

    ABORT_STKERRCLR = 1 << 2,
    CONTROL_STICKYERR = 1 << 5,

    AP_CSW = 0x00,
    AP_TAR = 0x04,
    AP_DRW = 0x0C,
    AP_BD0 = 0x10,
    AP_BD3 = 0x1C,
    AP_BASE = 0xF8,
    AP_IDR = 0xFC,

    CSW_SIZE = 0x3,
    CSW_INCREMENT = 1 << 4,
    CSW_PACKED = 1 << 5, /* optional, and absent */
    CSW_DEVICE_ENABLED = 1 << 6,
    TAR_INCREMENT_BITS = 0xFFF,
};

/* An absent AP's registers get numbers that match none of ours. */
static uint32_t ap_register(const Dap *dap, DapRequest request)
{
    return (dap->select & 0xFF0000F0U) | request.address;
}

static bool is_data_register(uint32_t number)
{
    return AP_DRW <= number && number <= AP_BD3;
}

/* Reads or writes through DRW or BDn. A narrow value travels in the byte lanes of its address. */
static uint32_t transfer(Dap *dap, uint32_t number, bool is_read, uint32_t word)
{
    bool banked = number != AP_DRW;
    uint32_t size = banked ? 4 : MIN(1U << (dap->csw & CSW_SIZE), 4);
    uint32_t address = banked ? (dap->tar & ~0xFU) + number - AP_BD0 : dap->tar & ~(size - 1);
    uint32_t lane = 8 * (address % 4);
    uint32_t value = (word >> lane) & (UINT32_MAX >> (32 - 8 * size));
    dap->sticky_error = is_read ? !bus_read(dap->bus, address, size, &value)
                                : !bus_write(dap->bus, address, size, value);
    if (!banked && !dap->sticky_error && dap->csw & CSW_INCREMENT) {
        dap->tar ^= (dap->tar ^ (dap->tar + size)) & TAR_INCREMENT_BITS;
    }
    return value << lane;
}

static uint32_t read_ap(Dap *dap, uint32_t number)
{
    switch (number) {
    case AP_CSW:
        return dap->csw | CSW_DEVICE_ENABLED;
    case AP_TAR:
        return dap->tar;
    case AP_BASE:
        return NO_ROM_TABLE;
    case AP_IDR:
        return AHB_AP_IDR;
    default:
        return is_data_register(number) ? transfer(dap, number, true, 0) : 0;
    }
}

static void write_ap(Dap *dap, uint32_t number, uint32_t word)
{
    if (number == AP_CSW) {
        dap->csw = word & ~(uint32_t)CSW_PACKED;
    } else if (number == AP_TAR) {
        dap->tar = word;
    } else if (is_data_register(number)) {
        transfer(dap, number, false, word);
    }
}

static uint32_t read_dp(Dap *dap, uint32_t address)
{
    /* A debugger ends each batch of transfers with one of these reads. */
    bus_end_burst(dap->bus);
    if (address == DP_IDCODE_OR_ABORT) {
        return DAP_IDCODE;
    }
    if (address == DP_CONTROL) {
        uint32_t acknowledged = (dap->control & CONTROL_POWER_REQUESTS) << 1;
        return dap->control | acknowledged | (dap->sticky_error ? CONTROL_STICKYERR : 0);
    }
    return dap->posted;
}

static void write_dp(Dap *dap, uint32_t address, uint32_t word)
{
    if (address == DP_IDCODE_OR_ABORT && word & ABORT_STKERRCLR) {
        dap->sticky_error = false;
    } else if (address == DP_CONTROL) {
        dap->control = word & CONTROL_WRITABLE;
    } else if (address == DP_SELECT) {
        dap->select = word;
    }
}

bool dap_accepts(const Dap *dap, DapRequest request)
{
    return !dap->sticky_error || (!request.is_ap && request.address != DP_RDBUFF);
}

uint32_t dap_read(Dap *dap, DapRequest request)
{
    if (!request.is_ap) {
        return read_dp(dap, request.address);
    }
    uint32_t previous = dap->posted;
    dap->posted = read_ap(dap, ap_register(dap, request));
    return previous;
}

void dap_write(Dap *dap, DapRequest request, uint32_t word)
{
    if (request.is_ap) {
        write_ap(dap, ap_register(dap, request), word);
    } else {
        write_dp(dap, request.address, word);
    }
}
