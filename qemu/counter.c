/* A QEMU plugin that counts every executed instruction by address: the truth that profiles are
 * checked against. docs/rig.md has its options and its output.
 *
 * Each instruction has its own counter, because a count of blocks would be wrong: under -icount,
 * QEMU abandons a block at a device access, and repeats that one instruction uninstrumented. */
#include "link/qemu_plugin_api.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    uint64_t start;
    uint64_t end;
} Range;

typedef struct {
    uint64_t entry;
    GArray *ranges;
    GTree *histogram;          /* from a length to how many episodes had it */
    uint64_t outside;          /* grows whenever code outside the ranges runs */
    uint64_t outside_at_entry; /* while equal to `outside`, the episode goes on */
    uint64_t length;           /* of the latest episode; 0 before the first */
} Episodes;

int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static char *output_path;
static GTree *counts; /* from an address to how often it ran */
static GPtrArray *all_episodes;

static int compare_keys(gconstpointer a, gconstpointer b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static uint64_t *counter_for(GTree *tree, uint64_t key)
{
    uint64_t *counter = g_tree_lookup(tree, GSIZE_TO_POINTER(key));
    if (counter == NULL) {
        counter = g_new0(uint64_t, 1);
        g_tree_insert(tree, GSIZE_TO_POINTER(key), counter);
    }
    return counter;
}

static bool has_left(const Episodes *episodes)
{
    return episodes->outside != episodes->outside_at_entry;
}

static void record_episode(Episodes *episodes)
{
    if (episodes->length > 0) {
        ++*counter_for(episodes->histogram, episodes->length);
    }
}

static void on_entry(unsigned int cpu G_GNUC_UNUSED, void *data)
{
    Episodes *episodes = data;
    record_episode(episodes);
    episodes->outside_at_entry = episodes->outside;
    episodes->length = 1;
}

static void on_inside(unsigned int cpu G_GNUC_UNUSED, void *data)
{
    Episodes *episodes = data;
    if (episodes->length > 0 && !has_left(episodes)) {
        episodes->length++;
    }
}

static bool is_inside(const Episodes *episodes, uint64_t address)
{
    for (guint i = 0; i < episodes->ranges->len; i++) {
        const Range *range = &g_array_index(episodes->ranges, Range, i);
        if (range->start <= address && address < range->end) {
            return true;
        }
    }
    return false;
}

static void watch_episodes(Episodes *episodes, struct qemu_plugin_insn *instruction)
{
    uint64_t address = qemu_plugin_insn_vaddr(instruction);
    if (address == episodes->entry || is_inside(episodes, address)) {
        qemu_plugin_register_vcpu_insn_exec_cb(instruction,
                                               address == episodes->entry ? on_entry : on_inside,
                                               QEMU_PLUGIN_CB_NO_REGS, episodes);
    } else {
        qemu_plugin_register_vcpu_insn_exec_inline(instruction, QEMU_PLUGIN_INLINE_ADD_U64,
                                                   &episodes->outside, 1);
    }
}

static void on_translation(qemu_plugin_id_t id G_GNUC_UNUSED, struct qemu_plugin_tb *block)
{
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        uint64_t *counter = counter_for(counts, qemu_plugin_insn_vaddr(instruction));
        qemu_plugin_register_vcpu_insn_exec_inline(instruction, QEMU_PLUGIN_INLINE_ADD_U64, counter,
                                                   1);
        for (guint j = 0; j < all_episodes->len; j++) {
            watch_episodes(all_episodes->pdata[j], instruction);
        }
    }
}

static void print_counters(GString *text, const char *prefix, GTree *tree)
{
    for (GTreeNode *node = g_tree_node_first(tree); node != NULL; node = g_tree_node_next(node)) {
        const uint64_t *counter = g_tree_node_value(node);
        if (*counter > 0) {
            g_string_append_printf(text, "%s 0x%" PRIxPTR " %" PRIu64 "\n", prefix,
                                   (uintptr_t)g_tree_node_key(node), *counter);
        }
    }
}

static void on_qemu_exit(qemu_plugin_id_t id G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new("");
    print_counters(text, "instruction", counts);
    for (guint i = 0; i < all_episodes->len; i++) {
        Episodes *episodes = all_episodes->pdata[i];
        if (has_left(episodes)) {
            record_episode(episodes);
        }
        g_autofree char *prefix = g_strdup_printf("episode 0x%" PRIx64, episodes->entry);
        print_counters(text, prefix, episodes->histogram);
    }
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(output_path, text->str, -1, &error)) {
        g_printerr("counter: %s\n", error->message);
    }
}

/* ENTRY:START-END[:START-END]... */
static bool add_episodes(const char *text)
{
    Episodes *episodes = g_new0(Episodes, 1);
    g_ptr_array_add(all_episodes, episodes);
    episodes->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    episodes->histogram = g_tree_new(compare_keys);
    char *rest = NULL;
    episodes->entry = g_ascii_strtoull(text, &rest, 0);
    while (*rest == ':') {
        Range range = {.start = g_ascii_strtoull(rest + 1, &rest, 0)};
        if (*rest != '-') {
            return false;
        }
        range.end = g_ascii_strtoull(rest + 1, &rest, 0);
        g_array_append_val(episodes->ranges, range);
    }
    return *rest == '\0' && episodes->ranges->len > 0;
}

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info G_GNUC_UNUSED, int argc,
                        char **argv)
{
    counts = g_tree_new(compare_keys);
    all_episodes = g_ptr_array_new();
    bool understood = true;
    for (int i = 0; i < argc && understood; i++) {
        if (g_str_has_prefix(argv[i], "out=")) {
            output_path = g_strdup(argv[i] + strlen("out="));
        } else {
            understood =
                g_str_has_prefix(argv[i], "episode=") && add_episodes(argv[i] + strlen("episode="));
        }
    }
    if (!understood || output_path == NULL) {
        g_printerr("usage: -plugin counter.so,out=FILE[,episode=ENTRY:START-END...]...\n");
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_qemu_exit, NULL);
    return 0;
}
