#include "unwind/switches.h"

#include <string.h>

#define HELPER_PREFIX "__gnu_thumb1_case_"
#define IS_LOAD_HALFWORD(code) (((code)&0xF800) == 0x8800)

/* A table among the code. A case is at `origin` plus an entry times `scale`. */
typedef struct {
    uint32_t address;
    uint32_t width;
    bool is_signed;
    uint32_t origin;
    uint32_t scale;
} Offsets;

bool switches_is_helper(const Body *body)
{
    return g_str_has_prefix(body->function->symbol, HELPER_PREFIX);
}

static uint32_t word_aligned(uint32_t address)
{
    return (address + 3) & ~3U;
}

static void read_offsets(const Body *body, Offsets table, GArray *cases)
{
    uint32_t sign = table.is_signed ? 1U << (8 * table.width - 1) : 0;
    for (uint32_t at = table.address; body_holds(body, at) && body_halfword(body, at)->data;
         at += table.width) {
        uint32_t entry = (body_read(body, at, table.width) ^ sign) - sign;
        uint32_t target = table.origin + entry * table.scale;
        if (body_has_instruction(body, target)) {
            g_array_append_val(cases, target);
        }
    }
}

/* Nothing says where such a table ends, but its entries all lead into the function. */
static void read_addresses(const Program *program, const Body *body, uint32_t at, GArray *cases)
{
    for (uint32_t word = 0; program_read(program, at, sizeof word, &word); at += 4) {
        uint32_t target = GUINT32_FROM_LE(word) & ~1U;
        if (!body_has_instruction(body, target) || target == body->start) {
            return;
        }
        g_array_append_val(cases, target);
    }
}

/* Their names end in sqi, uqi, shi, uhi or si. */
static Offsets helper_table(const Body *helper, uint32_t next)
{
    const char *kind = helper->function->symbol + strlen(HELPER_PREFIX);
    if (strcmp(kind, "si") == 0) {
        return (Offsets){word_aligned(next), 4, true, word_aligned(next), 1};
    }
    return (Offsets){next, strchr(kind, 'h') != NULL ? 2 : 1, kind[0] == 's', next, 2};
}

void switches_find_cases(const Code *code, const Body *body, uint32_t address, Value pc,
                         GArray *cases)
{
    Op op = body_decode(body, address);
    uint32_t next = address + op.size;
    if (op.kind == OP_TABLE) {
        read_offsets(body, (Offsets){next, op.value, false, next, 2}, cases);
    } else if (op.kind == OP_CALL) {
        read_offsets(body, helper_table(code_body_at(code, op.value), next), cases);
    } else if (op.kind == OP_ADD) { /* clang's table branch in Thumb-1: load, double, add to pc */
        uint32_t width = IS_LOAD_HALFWORD(body_read(body, address - 4, 2)) ? 2 : 1;
        read_offsets(body, (Offsets){word_aligned(next), width, false, address + 4, 2}, cases);
    } else if (pc.kind == VALUE_TABLE_ENTRY) {
        read_addresses(code->program, body, pc.number, cases);
    }
}
