/* Runs inside QEMU. A debugger's breakpoint would serve too, but it makes emulated time jump. */
#include "link/qemu_plugin.h"
#include "link/qemu_plugin_api.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static const uint8_t SEMIHOSTING_CALL[] = {0xAB, 0xBE};

static FILE *from_fwprof;
static uint64_t hold_address;
static uint64_t instructions;
static uint64_t next_hold;

static void hold(unsigned int cpu, void *data)
{
    (void)cpu;
    (void)data;
    char line[32];
    if (dprintf(QEMU_PLUGIN_FD, "%" PRIu64 "\n", instructions) < 0 ||
        fgets(line, sizeof line, from_fwprof) == NULL) {
        _Exit(1);
    }
    next_hold = strtoull(line, NULL, 10);
}

static void count_block(unsigned int cpu, void *size)
{
    instructions += (uintptr_t)size;
    if (instructions >= next_hold) {
        hold(cpu, NULL);
    }
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    size_t size = qemu_plugin_tb_n_insns(block);
    qemu_plugin_register_vcpu_tb_exec_cb(block, count_block, QEMU_PLUGIN_CB_NO_REGS, (void *)size);
    for (size_t i = 0; i < size; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        if (qemu_plugin_insn_vaddr(instruction) == hold_address ||
            (qemu_plugin_insn_size(instruction) == sizeof SEMIHOSTING_CALL &&
             !memcmp(qemu_plugin_insn_data(instruction), SEMIHOSTING_CALL,
                     sizeof SEMIHOSTING_CALL))) {
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, hold, QEMU_PLUGIN_CB_NO_REGS, NULL);
        }
    }
}

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc, char **argv)
{
    (void)info;
    from_fwprof = fdopen(QEMU_PLUGIN_FD, "r");
    if (argc != 1 || from_fwprof == NULL) {
        return 1;
    }
    hold_address = strtoull(argv[0] + strlen(QEMU_PLUGIN_HOLD_AT), NULL, 16);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
