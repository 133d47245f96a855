/* A QEMU plugin that keeps a shadow stack for each handler and task, from the calls and returns
 * that run: the truth that walks are checked against. docs/rig.md has its protocol.
 *
 * A plugin cannot read registers. So a call or return stays pending until its context is next seen
 * at some address, and the firmware passes a value by loading from that address. */
#include "link/qemu_plugin_api.h"
#include "machine/elf_file.h"

#include <string.h>

#define VECTORS 48
#define MOST_NESTED 256
#define PLUGIN_MEMORY_ANY 3

void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *instruction,
                                      void (*callback)(unsigned int cpu, uint32_t info,
                                                       uint64_t address, void *data),
                                      enum qemu_plugin_cb_flags flags, int access, void *data);

typedef enum {
    BRANCH_NONE,
    BRANCH_CALL,
    BRANCH_RETURN,
    BRANCH_POINTER, /* BX by another register than lr: a jump or a return */
} BranchKind;

typedef struct {
    BranchKind kind;
    uint32_t address;
    uint32_t next;
} Branch;

typedef struct {
    GArray *returns; /* uint32_t, outermost first */
    const Branch *pending;
} Context;

int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static char *output_path;
static GTree *functions; /* their starts, highest first */
static GHashTable *handlers;
static uint32_t vector_table, mark_sample, mark_note, mark_task;
static GHashTable *tasks;
static Context *contexts[MOST_NESTED]; /* the thread's, then each active handler's */
static unsigned top;
static GString *line;
static GHashTable *lines; /* to how often each came */

static int descending(gconstpointer a, gconstpointer b)
{
    return ((uintptr_t)a < (uintptr_t)b) - ((uintptr_t)a > (uintptr_t)b);
}

static uint32_t function_of(uint32_t address)
{
    GTreeNode *node = g_tree_lower_bound(functions, GUINT_TO_POINTER(address));
    return node != NULL ? GPOINTER_TO_UINT(g_tree_node_key(node)) : 0;
}

static Context *context_new(void)
{
    Context *context = g_new0(Context, 1);
    context->returns = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return context;
}

static uint32_t pop(GArray *returns)
{
    uint32_t address = g_array_index(returns, uint32_t, returns->len - 1);
    g_array_set_size(returns, returns->len - 1);
    return address;
}

/* Returns whether the branch left the context's outermost function. */
static bool follow(GArray *returns, const Branch *branch, uint32_t to)
{
    if (branch->kind != BRANCH_CALL && returns->len > 0 &&
        g_array_index(returns, uint32_t, returns->len - 1) == to) {
        pop(returns);
        return false;
    }
    uint32_t function = function_of(to);
    bool stays = function == function_of(branch->address) && to != function;
    if (branch->kind == BRANCH_CALL) {
        g_array_append_vals(returns, &branch->next, stays ? 0 : 1);
        return false;
    }
    if (returns->len == 0 && branch->kind == BRANCH_RETURN) {
        return !stays || to != branch->next;
    }
    /* longjmp, a throw or a switch's helper lands in the middle of some caller. */
    for (bool found = stays || to == function; !found;) {
        if (returns->len == 0) {
            return true;
        }
        found = function_of(pop(returns) - 1) == function;
    }
    return false;
}

/* Returns the level that runs at `address`, after any handlers that have returned. */
static unsigned settle(unsigned level, uint32_t address)
{
    for (;; level--) {
        const Branch *branch = g_steal_pointer(&contexts[level]->pending);
        if (branch == NULL || !follow(contexts[level]->returns, branch, address) || level == 0) {
            return level;
        }
    }
}

static void on_block(unsigned int cpu G_GNUC_UNUSED, void *address)
{
    top = settle(top, GPOINTER_TO_UINT(address));
}

static void on_handler(unsigned int cpu G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    top++;
    g_assert(top < MOST_NESTED);
    g_array_set_size(contexts[top]->returns, 0);
    contexts[top]->pending = NULL;
}

static void on_branch(unsigned int cpu G_GNUC_UNUSED, void *branch)
{
    contexts[top]->pending = branch;
}

static void end_line(void)
{
    if (line->len > 0) {
        size_t times = GPOINTER_TO_SIZE(g_hash_table_lookup(lines, line->str));
        g_hash_table_insert(lines, g_strdup(line->str), GSIZE_TO_POINTER(times + 1));
    }
}

static void start_line(uint32_t pc)
{
    end_line();
    g_string_printf(line, "%x", pc);
    if (!g_hash_table_contains(handlers, GUINT_TO_POINTER(pc))) {
        unsigned level = settle(top - 1, pc);
        const GArray *returns = contexts[level]->returns;
        for (guint i = returns->len; i-- != 0;) {
            g_string_append_printf(line, " %x", g_array_index(returns, uint32_t, i));
        }
        Context *sampler = contexts[top];
        contexts[top] = contexts[level + 1];
        top = level + 1;
        contexts[top] = sampler;
    }
    g_string_append(line, " :");
}

static void on_mark(unsigned int cpu G_GNUC_UNUSED, uint32_t info G_GNUC_UNUSED, uint64_t address,
                    void *mark)
{
    if (mark == &mark_sample) {
        start_line((uint32_t)address);
    } else if (mark == &mark_note) {
        g_string_append_printf(line, " %x", (uint32_t)address - vector_table);
    } else {
        if (!g_hash_table_contains(tasks, GSIZE_TO_POINTER(address))) {
            Context *task = g_hash_table_size(tasks) == 0 ? contexts[0] : context_new();
            g_hash_table_insert(tasks, GSIZE_TO_POINTER(address), task);
        }
        contexts[0] = g_hash_table_lookup(tasks, GSIZE_TO_POINTER(address));
    }
}

static BranchKind branch_kind(const uint16_t *code, size_t size)
{
    if (size == 4) {
        bool pops = (code[0] == 0xE8BD && code[1] & 0x8000) ||
                    ((code[0] & 0xFF7F) == 0xF85D && code[1] >> 12 == 15);
        bool calls = (code[0] & 0xF800) == 0xF000 && (code[1] & 0xD000) == 0xD000;
        return pops ? BRANCH_RETURN : calls ? BRANCH_CALL : BRANCH_NONE;
    }
    if (code[0] == 0x4770 || code[0] == 0x46F7 || (code[0] & 0xFF00) == 0xBD00) {
        return BRANCH_RETURN;
    }
    if ((code[0] & 0xFF00) == 0x4700) {
        return code[0] & 0x80 ? BRANCH_CALL : BRANCH_POINTER;
    }
    return BRANCH_NONE;
}

static void watch(struct qemu_plugin_insn *instruction)
{
    uint32_t address = (uint32_t)qemu_plugin_insn_vaddr(instruction);
    uint32_t size = (uint32_t)qemu_plugin_insn_size(instruction);
    Branch branch = {branch_kind(qemu_plugin_insn_data(instruction), size), address,
                     address + size};
    if (branch.kind != BRANCH_NONE) {
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_branch, QEMU_PLUGIN_CB_NO_REGS,
                                               g_memdup2(&branch, sizeof branch));
    }
    uint32_t *marks[] = {&mark_sample, &mark_note, &mark_task};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (address == *marks[i]) {
            qemu_plugin_register_vcpu_mem_cb(instruction, on_mark, QEMU_PLUGIN_CB_NO_REGS,
                                             PLUGIN_MEMORY_ANY, marks[i]);
        }
    }
}

static void on_translation(qemu_plugin_id_t id G_GNUC_UNUSED, struct qemu_plugin_tb *block)
{
    void *start = GSIZE_TO_POINTER(qemu_plugin_tb_vaddr(block));
    qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(block, 0),
                                           g_hash_table_contains(handlers, start) ? on_handler
                                                                                  : on_block,
                                           QEMU_PLUGIN_CB_NO_REGS, start);
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        watch(qemu_plugin_tb_get_insn(block, i));
    }
}

static void append_line(gpointer text, gpointer times, gpointer all)
{
    g_string_append_printf(all, "%zx %s\n", GPOINTER_TO_SIZE(times), (const char *)text);
}

static void on_qemu_exit(qemu_plugin_id_t id G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    end_line();
    g_autoptr(GString) text = g_string_new("");
    g_hash_table_foreach(lines, append_line, text);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(output_path, text->str, -1, &error)) {
        g_printerr("shadow: %s\n", error->message);
    }
}

static void read_symbols(const ElfFile *file)
{
    g_autoptr(GArray) symbols = elf_file_symbols(file);
    const char *const names[] = {"vector_table", "shadow_sample", "shadow_note", "shadow_task"};
    uint32_t *addresses[] = {&vector_table, &mark_sample, &mark_note, &mark_task};
    for (guint i = 0; i < symbols->len; i++) {
        const ElfSymbol *symbol = &g_array_index(symbols, ElfSymbol, i);
        if (symbol->is_function) {
            g_tree_insert(functions, GUINT_TO_POINTER(symbol->address), NULL);
        }
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
            *addresses[j] = strcmp(symbol->name, names[j]) == 0 ? symbol->address : *addresses[j];
        }
    }
}

/* The vector table is the first thing that the boards load. Reset is no handler. */
static void read_handlers(const ElfFile *file)
{
    g_autoptr(GArray) segments = elf_file_segments(file);
    const uint32_t *vectors = (const void *)g_array_index(segments, ElfSegment, 0).bytes;
    for (size_t i = 2; i < VECTORS; i++) {
        g_hash_table_add(handlers, GUINT_TO_POINTER(vectors[i] - 1));
    }
}

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info G_GNUC_UNUSED, int argc,
                        char **argv)
{
    const char *elf = argc == 1 && g_str_has_prefix(argv[0], "elf=") ? argv[0] + 4 : "";
    g_autoptr(ElfFile) file = elf_file_open(elf, NULL);
    if (file == NULL) {
        g_printerr("usage: -plugin shadow.so,elf=FILE\n");
        return 1;
    }
    output_path = g_strconcat(elf, ".shadow", NULL);
    functions = g_tree_new(descending);
    handlers = g_hash_table_new(NULL, NULL);
    tasks = g_hash_table_new(NULL, NULL);
    lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    line = g_string_new("");
    for (size_t i = 0; i < MOST_NESTED; i++) {
        contexts[i] = context_new();
    }
    read_symbols(file);
    read_handlers(file);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_qemu_exit, NULL);
    return 0;
}
