#include "symbols/disassemble.h"

#include "model/error.h"
#include "model/spans.h"

#include <capstone/capstone.h>
#include <gmodule.h>

#if defined(G_OS_WIN32)
#define LIBRARY "libcapstone.dll"
#elif defined(__APPLE__)
#define LIBRARY "libcapstone." G_STRINGIFY(CS_API_MAJOR) ".dylib"
#else
#define LIBRARY "libcapstone.so." G_STRINGIFY(CS_API_MAJOR)
#endif

/* Capstone is loaded on first use: relocating its tables takes longer than most reports do. */
typedef struct {
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_disasm) *disassemble;
    __typeof__(cs_free) *free;
    csh handle;
} Capstone;

static bool capstone_open(Capstone *capstone, GError **error)
{
    static GModule *module;
    module = module != NULL ? module : g_module_open(LIBRARY, G_MODULE_BIND_LOCAL);
    if (module == NULL || !g_module_symbol(module, "cs_open", (gpointer *)&capstone->open) ||
        !g_module_symbol(module, "cs_close", (gpointer *)&capstone->close) ||
        !g_module_symbol(module, "cs_disasm", (gpointer *)&capstone->disassemble) ||
        !g_module_symbol(module, "cs_free", (gpointer *)&capstone->free) ||
        capstone->open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8,
                       &capstone->handle) != CS_ERR_OK) {
        model_fail(error, "cannot load " LIBRARY " to disassemble; install Capstone");
        return false;
    }
    return true;
}

static void append(Listing *listing, uint64_t address, uint64_t size, char *text)
{
    ListingInstruction instruction = {address, address + size, 0, NULL};
    instruction.text = text;
    g_array_append_val(listing->instructions, instruction);
}

static const char *callee_name(const Program *program, const Listing *listing, const cs_insn *at)
{
    const ProgramCall *call = program_call_at(program, at->address);
    if (call != NULL && call->callee != PROGRAM_NONE) {
        return program_function(program, call->callee)->label;
    }
    bool is_hook =
        at->address + at->size == program_function(program, listing->function)->hook_return;
    return is_hook ? PROGRAM_CALL_HOOK : NULL;
}

static void append_instruction(const Program *program, Listing *listing, const cs_insn *at)
{
    const char *callee = callee_name(program, listing, at);
    char *text = g_strdup_printf("%-7s %s", at->mnemonic, callee != NULL ? callee : at->op_str);
    append(listing, at->address, at->size, g_strchomp(text));
}

/* Returns how many bytes it took. */
static uint64_t append_data(const Program *program, Listing *listing, const uint8_t *bytes,
                            uint64_t address, uint64_t left)
{
    static const char *const DIRECTIVES[] = {[1] = ".byte", [2] = ".short", [4] = ".word"};
    unsigned size = address % 4 == 0 && left >= 4 ? 4 : address % 2 == 0 && left >= 2 ? 2 : 1;
    uint32_t value = 0;
    for (unsigned i = 0; i < size; i++) {
        value = value << 8 | bytes[program->big_endian ? i : size - 1 - i];
    }
    append(listing, address, size,
           g_strdup_printf("%-7s 0x%0*x", DIRECTIVES[size], 2 * (int)size, value));
    return size;
}

/* Returns how many bytes it took: up to an instruction that Capstone does not know, or that one. */
static uint64_t append_code(const Capstone *capstone, const Program *program, Listing *listing,
                            const uint8_t *bytes, uint64_t address, uint64_t left)
{
    cs_insn *decoded = NULL;
    size_t count = capstone->disassemble(capstone->handle, bytes, left, address, 0, &decoded);
    if (count > 0) {
        for (size_t i = 0; i < count; i++) {
            append_instruction(program, listing, &decoded[i]);
        }
        uint64_t end = decoded[count - 1].address + decoded[count - 1].size;
        capstone->free(decoded, count);
        return end - address;
    }
    if (left < 4 || bytes[1] < 0xE8) {
        return append_data(program, listing, bytes, address, MIN(left, 2));
    }
    append(listing, address, 4,
           g_strdup_printf(".inst.w 0x%02x%02x%02x%02x", bytes[1], bytes[0], bytes[3], bytes[2]));
    return 4;
}

bool disassemble_function(const Program *program, Listing *listing, GError **error)
{
    const ProgramFunction *function = program_function(program, listing->function);
    const uint8_t *code = program_bytes(program, function->start, function->end - function->start);
    if (program->machine != PROGRAM_MACHINE_ARM || code == NULL) {
        return true;
    }
    Capstone capstone;
    if (!capstone_open(&capstone, error)) {
        return false;
    }
    for (uint64_t at = function->start; at < function->end;) {
        ProgramSpan literal = spans_at(program->literals, at);
        const uint8_t *bytes = code + (at - function->start);
        uint64_t left = MIN(literal.end, function->end) - at;
        at += literal.index != PROGRAM_NONE
                  ? append_data(program, listing, bytes, at, left)
                  : append_code(&capstone, program, listing, bytes, at, left);
    }
    capstone.close(&capstone.handle);
    return true;
}
