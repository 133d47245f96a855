/* The debug port's QEMU plugin. It holds the core back, in no emulated time, at two instructions.
 *
 * BKPT: QEMU would turn it into a HardFault, and QEMU's own breakpoints make emulated time jump to
 * the next timer event. So a block that ends in BKPT never runs. The plugin reports it, "bkpt
 * START ADDRESS", until the port stops the core and steps it there.
 *
 * WFI: QEMU skips sleep, so the plugin naps instead. Now and then it says "wfi", and the port
 * answers with the microseconds to nap each time. */
#include "debug_port/stall.h"
#include "link/qemu_plugin_api.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>

enum {
    BKPT_RETRY_US = 200,
    SHORTEST_SLEEP_US = 1000,
    WFI_REPORT_US = 100000,
};

int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static char bkpt_report[64];

static void report(const char *line)
{
    send(STALL_FD, line, strlen(line), MSG_DONTWAIT | MSG_NOSIGNAL);
}

static uint64_t update_nap_us(void)
{
    static uint64_t nap_us = STALL_FIRST_NAP_US;
    static int64_t next_report;
    char answer[64] = "";
    if (recv(STALL_FD, answer, sizeof answer - 1, MSG_DONTWAIT) > 0) {
        nap_us = g_ascii_strtoull(answer, NULL, 10);
    }
    if (g_get_monotonic_time() >= next_report) {
        next_report = g_get_monotonic_time() + WFI_REPORT_US;
        report("wfi\n");
    }
    return nap_us;
}

static void on_wfi(unsigned int cpu G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    static uint64_t owed_us;
    owed_us += update_nap_us();
    if (owed_us >= SHORTEST_SLEEP_US) {
        g_usleep(owed_us);
        owed_us = 0;
    }
}

static bool is_wfi(const uint8_t *bytes, size_t size)
{
    return (size == 2 && memcmp(bytes, "\x30\xbf", 2) == 0) ||
           (size == 4 && memcmp(bytes, "\xaf\xf3\x03\x80", 4) == 0);
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block);

static void on_block_dropped(qemu_plugin_id_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    report(bkpt_report);
    g_usleep(BKPT_RETRY_US);
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        const uint8_t *bytes = qemu_plugin_insn_data(instruction);
        size_t size = qemu_plugin_insn_size(instruction);
        if (size == 2 && bytes[1] == BKPT_HIGH_BYTE) {
            g_snprintf(bkpt_report, sizeof bkpt_report, "bkpt %" PRIx64 " %" PRIx64 "\n",
                       qemu_plugin_tb_vaddr(block), qemu_plugin_insn_vaddr(instruction));
            qemu_plugin_reset(id, on_block_dropped);
            return;
        }
        if (is_wfi(bytes, size)) {
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_wfi, QEMU_PLUGIN_CB_NO_REGS,
                                                   NULL);
        }
    }
}

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info G_GNUC_UNUSED,
                        int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
