#include "support/rig.h"

#include "machine/elf_file.h"
#include "support/check.h"

const char *const rig_boards[RIG_BOARD_COUNT] = {
    "microbit", "mps2-an385", "mps2-an386", "mps2-an500", "mps2-an505",
};

void rig_assert_no_error(const GError *error)
{
    if (error != NULL) {
        fail_msg("%s", error->message);
    }
}

uint32_t rig_symbol(const char *elf, const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ElfFile) file = elf_file_open(elf, &error);
    rig_assert_no_error(error);
    g_autoptr(GArray) symbols = elf_file_symbols(file);
    for (guint i = 0; i < symbols->len; i++) {
        const ElfSymbol *symbol = &g_array_index(symbols, ElfSymbol, i);
        if (g_str_equal(symbol->name, name)) {
            return symbol->address;
        }
    }
    fail_msg("%s has no symbol %s", elf, name);
    return 0;
}
