/* An ADIv5 debug access port: an SW-DP, with one MEM-AP on the bus. */
#ifndef DEBUG_PORT_DAP_H
#define DEBUG_PORT_DAP_H

#include "debug_port/bus.h"

#define DAP_IDCODE 0x2BA01477U

typedef struct {
    bool is_ap;
    bool is_read;
    uint32_t address; /* 0, 4, 8 or 12 */
} DapRequest;

typedef struct {
    Bus *bus;
    uint32_t control;
    uint32_t select;
    uint32_t posted; /* the last AP read, which the next one returns */
    bool sticky_error;
    uint32_t csw;
    uint32_t tar;
} Dap;

/* False means that the request is answered with FAULT, and not carried out. */
bool dap_accepts(const Dap *dap, DapRequest request);

uint32_t dap_read(Dap *dap, DapRequest request);
void dap_write(Dap *dap, DapRequest request, uint32_t word);

#endif
