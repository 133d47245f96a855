/* The debug port's QEMU plugin, which lets a BKPT halt the core in no emulated time.
 *
 * QEMU would turn a BKPT into a HardFault, and its own breakpoints make emulated time jump to the
 * next timer event. So a block that has a BKPT never runs: each time it is translated, the plugin
 * drops it and reports it, until the port stops the core and steps it there. */
#include "debug_port/bkpt_trap.h"
#include "link/qemu_plugin_api.h"

#include <glib.h>
#include <sys/socket.h>

enum {
    RETRY_US = 200,
};

int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static GString *report;

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block);

static void on_block_dropped(qemu_plugin_id_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    send(BKPT_TRAP_FD, report->str, report->len, MSG_DONTWAIT | MSG_NOSIGNAL);
    g_usleep(RETRY_US);
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        const uint8_t *bytes = qemu_plugin_insn_data(instruction);
        if (qemu_plugin_insn_size(instruction) == 2 && bytes[1] == BKPT_HIGH_BYTE) {
            g_string_printf(report, "%x %x\n", (unsigned)qemu_plugin_tb_vaddr(block),
                            (unsigned)qemu_plugin_insn_vaddr(instruction));
            qemu_plugin_reset(id, on_block_dropped);
            return;
        }
    }
}

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info G_GNUC_UNUSED,
                        int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    report = g_string_new("");
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
