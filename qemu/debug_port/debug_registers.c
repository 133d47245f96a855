#include "debug_port/debug_registers.h"

#define FP_CTRL 0xE0002000U
#define AIRCR 0xE000ED0CU
#define DFSR 0xE000ED30U
#define DHCSR 0xE000EDF0U
#define DCRSR 0xE000EDF4U
#define DCRDR 0xE000EDF8U
#define DEMCR 0xE000EDFCU

enum {
    FP_CTRL_ENABLE = 1 << 0,
    FP_CTRL_KEY = 1 << 1,

    AIRCR_KEY = 0x05FA,
    AIRCR_SYSRESETREQ = 1 << 2,

    DHCSR_KEY = 0xA05F,
    C_DEBUGEN = 1 << 0,
    C_HALT = 1 << 1,
    C_STEP = 1 << 2,
    C_MASKINTS = 1 << 3,
    S_REGRDY = 1 << 16,
    S_HALT = 1 << 17,
    S_RETIRE_ST = 1 << 24,
    S_RESET_ST = 1 << 25,

    DCRSR_SELECTOR = 0x7F,
    DCRSR_WRITE = 1 << 16,

    DEMCR_VC_CORERESET = 1 << 0,
};

/* A BKPT halts as if an earlier debugger had left C_DEBUGEN set, so attaching does not resume. */
static uint32_t read_dhcsr(DebugRegisters *registers)
{
    Core *core = registers->core;
    core_notice_resets(core);
    uint32_t status = core->halted ? C_DEBUGEN | C_HALT | S_HALT : S_RETIRE_ST;
    status |= core->was_reset ? S_RESET_ST : 0;
    core->was_reset = false;
    return registers->dhcsr | status | S_REGRDY;
}

static void write_dhcsr(DebugRegisters *registers, uint32_t word)
{
    if (word >> 16 != DHCSR_KEY) {
        return;
    }
    uint32_t control = word & C_DEBUGEN ? word : 0;
    registers->dhcsr = control & (C_DEBUGEN | C_STEP | C_MASKINTS);
    if (control & C_HALT) {
        core_halt(registers->core);
    } else if (control & C_STEP && registers->core->halted) {
        core_step(registers->core);
    } else {
        core_resume(registers->core);
    }
}

static void write_dcrsr(DebugRegisters *registers, uint32_t word)
{
    if (!registers->core->halted) {
        return;
    }
    if (word & DCRSR_WRITE) {
        core_set_register(registers->core, word & DCRSR_SELECTOR, registers->dcrdr);
    } else {
        registers->dcrdr = core_get_register(registers->core, word & DCRSR_SELECTOR);
    }
}

static bool write_aircr(DebugRegisters *registers, uint32_t word)
{
    if (word >> 16 != AIRCR_KEY || !(word & AIRCR_SYSRESETREQ)) {
        return false;
    }
    core_reset(registers->core,
               registers->dhcsr & C_DEBUGEN && registers->demcr & DEMCR_VC_CORERESET);
    return true;
}

bool debug_registers_read(DebugRegisters *registers, uint32_t address, uint32_t *word)
{
    switch (address) {
    case FP_CTRL:
        *word = registers->fp_ctrl;
        return true;
    case DFSR:
        *word = registers->core->halt_reasons;
        return true;
    case DHCSR:
        *word = read_dhcsr(registers);
        return true;
    case DCRDR:
        *word = registers->dcrdr;
        return true;
    case DEMCR:
        *word = registers->demcr;
        return true;
    default:
        return false;
    }
}

bool debug_registers_write(DebugRegisters *registers, uint32_t address, uint32_t word)
{
    switch (address) {
    case FP_CTRL:
        registers->fp_ctrl = word & FP_CTRL_KEY ? word & FP_CTRL_ENABLE : registers->fp_ctrl;
        return true;
    case AIRCR:
        return write_aircr(registers, word);
    case DFSR:
        registers->core->halt_reasons &= ~word;
        return true;
    case DHCSR:
        write_dhcsr(registers, word);
        return true;
    case DCRSR:
        write_dcrsr(registers, word);
        return true;
    case DCRDR:
        registers->dcrdr = word;
        return true;
    case DEMCR:
        registers->demcr = word;
        return true;
    default:
        return false;
    }
}
