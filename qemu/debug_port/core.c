#include "debug_port/core.h"

#include "debug_port/bkpt_trap.h"
#include "debug_port/journal.h"
#include "link/qtest.h"
#include "machine/gdb_stub.h"

enum {
    SELECT_XPSR = 16,
    SELECT_FPSCR = 33,
    SELECT_S0 = 64,
    SELECT_S31 = 95,
};

static uint32_t get_pc(const Core *core)
{
    return core_get_register(core, GDB_PC);
}

static bool is_at_bkpt(const Core *core)
{
    uint8_t bytes[2];
    return qtest_read(core->machine->qtest, get_pc(core), bytes, sizeof bytes) &&
           bytes[1] == BKPT_HIGH_BYTE;
}

static void enter_halt(Core *core, HaltReason reason, const char *name)
{
    core->halted = true;
    core->halt_reasons |= reason;
    journal_add("halt %s 0x%08x", name, get_pc(core));
}

void core_start(Core *core, Machine *machine)
{
    *core = (Core){.machine = machine, .resets_seen = machine->monitor.resets};
    gdb_stub_continue(machine->stub);
}

void core_halt(Core *core)
{
    if (!core->halted) {
        gdb_stub_stop(core->machine->stub);
        enter_halt(core, HALT_REQUEST, "request");
    }
}

void core_resume(Core *core)
{
    if (core->halted) {
        core->halted = false;
        journal_add("resume");
        gdb_stub_continue(core->machine->stub);
    }
}

void core_step(Core *core)
{
    if (is_at_bkpt(core)) {
        enter_halt(core, HALT_BKPT, "bkpt");
        return;
    }
    gdb_stub_step(core->machine->stub);
    enter_halt(core, HALT_REQUEST, "step");
}

void core_reset(Core *core, bool catch_vector)
{
    if (!core->halted) {
        gdb_stub_stop(core->machine->stub);
    }
    core_notice_resets(core);
    monitor_reset(&core->machine->monitor);
    core->resets_seen = core->machine->monitor.resets;
    core->was_reset = true;
    journal_add("reset debugger");
    if (catch_vector) {
        enter_halt(core, HALT_VECTOR_CATCH, "reset");
    } else if (!core->halted) {
        gdb_stub_continue(core->machine->stub);
    }
}

void core_reach_bkpt(Core *core, uint32_t start, uint32_t address)
{
    if (core->halted) {
        return;
    }
    gdb_stub_stop(core->machine->stub);
    /* A block runs forwards, so this ends even if an exception takes the core elsewhere. */
    for (uint32_t pc = get_pc(core); start <= pc && pc < address; pc = get_pc(core)) {
        gdb_stub_step(core->machine->stub);
        start = pc + 1;
    }
    if (is_at_bkpt(core)) {
        enter_halt(core, HALT_BKPT, "bkpt");
    } else {
        gdb_stub_continue(core->machine->stub);
    }
}

void core_notice_resets(Core *core)
{
    monitor_poll(&core->machine->monitor);
    for (; core->resets_seen < core->machine->monitor.resets; core->resets_seen++) {
        core->was_reset = true;
        journal_add("reset firmware");
    }
}

/* Finds the 32 bits of one of the stub's registers that a selector stands for. */
static bool locate_register(unsigned selector, unsigned *number, unsigned *shift)
{
    *shift = 0;
    if (selector <= GDB_PC) {
        *number = selector;
    } else if (selector == SELECT_XPSR) {
        *number = GDB_XPSR;
    } else if (selector == SELECT_FPSCR) {
        *number = GDB_FPSCR;
    } else if (SELECT_S0 <= selector && selector <= SELECT_S31) {
        *number = GDB_D0 + (selector - SELECT_S0) / 2;
        *shift = 32 * (selector % 2);
    } else {
        return false;
    }
    return true;
}

uint32_t core_get_register(const Core *core, unsigned selector)
{
    unsigned number = 0;
    unsigned shift = 0;
    if (!locate_register(selector, &number, &shift)) {
        return 0;
    }
    return (uint32_t)(gdb_stub_get_register(core->machine->stub, number) >> shift);
}

void core_set_register(const Core *core, unsigned selector, uint32_t value)
{
    unsigned number = 0;
    unsigned shift = 0;
    if (locate_register(selector, &number, &shift)) {
        uint64_t whole = gdb_stub_get_register(core->machine->stub, number);
        whole = (whole & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)value << shift;
        gdb_stub_set_register(core->machine->stub, number, whole);
    }
}
