/* The 16-bit instructions, and what the 32-bit ones share with them. */
#include "unwind/decode.h"

#include "symbols/thumb.h"

Op decode_branch(OpKind kind, uint32_t address, uint32_t offset, unsigned width)
{
    return (Op){.kind = kind, .value = thumb_branch_target(address, offset, width)};
}

Op decode_transfer(bool load, uint32_t mask, uint32_t n, uint32_t offset)
{
    Op op = {.kind = load ? OP_LOAD : OP_STORE, .n = n, .value = offset};
    for (uint8_t reg = 0; mask >> reg != 0; reg++) {
        if (mask >> reg & 1) {
            op.list[op.count++] = reg;
        }
    }
    return op;
}

Op decode_multiple(bool load, uint32_t mask, uint32_t n, bool below, bool moves_n)
{
    Op op = decode_transfer(load, mask, n, 0);
    uint32_t span = below ? 0 - 4 * op.count : 4 * op.count;
    op.value = below ? span : 0;
    op.step = moves_n ? span : 0;
    return op;
}

static Op shift_or_add(uint32_t code)
{
    uint32_t d = code & 7;
    uint32_t n = decode_bits(code, 3, 3);
    uint32_t third = decode_bits(code, 6, 3);
    uint32_t shift = decode_bits(code, 6, 5);
    if (code < 0x0800) { /* LSL, MOVS */
        return shift == 0 ? decode_unary(OP_ADD_VALUE, d, n, 0)
                          : decode_unary(OP_MULTIPLY, d, n, 1U << shift);
    }
    if (code < 0x1800) {
        return decode_clobber(d);
    }
    bool subtracts = code & 0x200;
    return code & 0x400 ? decode_unary(OP_ADD_VALUE, d, n, subtracts ? 0 - third : third)
                        : decode_binary(subtracts ? OP_SUBTRACT : OP_ADD, d, n, third);
}

static Op with_byte(uint32_t code)
{
    uint32_t d = decode_bits(code, 8, 3);
    uint32_t byte = code & 0xFF;
    switch (decode_bits(code, 11, 2)) {
    case 0:
        return decode_unary(OP_CONSTANT, d, 0, byte);
    case 1: /* CMP */
        return (Op){0};
    default:
        return decode_unary(OP_ADD_VALUE, d, d, code & 0x800 ? 0 - byte : byte);
    }
}

static Op on_low_registers(uint32_t code)
{
    switch (decode_bits(code, 6, 4)) {
    case 8: /* TST, CMP, CMN */
    case 10:
    case 11:
        return (Op){0};
    case 9: /* NEG */
        return decode_unary(OP_MULTIPLY, code & 7, decode_bits(code, 3, 3), UINT32_MAX);
    default:
        return decode_clobber(code & 7);
    }
}

static Op on_any_registers(uint32_t code)
{
    uint32_t d = (code & 7) | (code >> 4 & 8);
    uint32_t m = decode_bits(code, 3, 4);
    switch (decode_bits(code, 8, 2)) {
    case 0:
        return decode_binary(OP_ADD, d, d, m);
    case 1: /* CMP */
        return (Op){0};
    case 2: /* MOV */
        return d == m ? (Op){.kind = OP_NOP} : decode_unary(OP_ADD_VALUE, d, m, 0);
    default: /* BLX, BX */
        return code & 0x80 ? (Op){.kind = OP_CALL_POINTER}
                           : decode_unary(OP_ADD_VALUE, REGISTER_PC, m, 0);
    }
}

static Op with_register_offset(uint32_t code)
{
    uint32_t operation = decode_bits(code, 9, 3);
    if (operation == 4) {
        return decode_binary(OP_LOAD_INDEXED, code & 7, decode_bits(code, 3, 3),
                             decode_bits(code, 6, 3));
    }
    return operation < 3 ? (Op){0} : decode_clobber(code & 7);
}

static Op miscellaneous(uint32_t address, uint32_t code)
{
    uint32_t byte = code & 0xFF;
    if ((code & 0x0500) == 0x0100) { /* CBZ, CBNZ */
        return decode_branch(OP_BRANCH_IF, address, (code >> 3 & 0x40) | (code >> 2 & 0x3E), 8);
    }
    switch (decode_bits(code, 9, 3)) {
    case 0:
        return decode_unary(OP_ADD_VALUE, REGISTER_SP, REGISTER_SP,
                            byte & 0x80 ? 0 - (byte & 0x7F) * 4 : byte * 4);
    case 1: /* extensions and reversals */
    case 5:
        return decode_clobber(code & 7);
    case 2: /* PUSH */
        return decode_multiple(false, byte | (code & 0x100) << 6, REGISTER_SP, true, true);
    case 6: /* POP */
        return decode_multiple(true, byte | (code & 0x100) << 7, REGISTER_SP, false, true);
    default:
        if (code > 0xBF00 && (code & 0xF) != 0) {
            return (Op){.kind = OP_IT, .value = byte};
        }
        return (Op){.kind = code == 0xBF00 ? OP_NOP : OP_OTHER};
    }
}

static Op conditional(uint32_t address, uint32_t code)
{
    if (code >= 0xDF00) { /* SVC: its handler may answer in r0 to r3 */
        return (Op){.clobbers = 0xF};
    }
    return code >= 0xDE00 ? (Op){.kind = OP_TRAP}
                          : decode_branch(OP_BRANCH_IF, address, (code & 0xFF) << 1, 9);
}

Op decode_narrow(uint32_t address, uint32_t code)
{
    bool load = code & 0x800;
    uint32_t high = decode_bits(code, 8, 3);
    uint32_t words = (code & 0xFF) * 4;
    switch (code >> 12) {
    case 0x0:
    case 0x1:
        return shift_or_add(code);
    case 0x2:
    case 0x3:
        return with_byte(code);
    case 0x4:
        if (load) {
            return decode_unary(OP_LITERAL, high, 0, decode_pool(address) + words);
        }
        return code & 0x400 ? on_any_registers(code) : on_low_registers(code);
    case 0x5:
        return with_register_offset(code);
    case 0x6:
        return decode_transfer(load, 1U << (code & 7), decode_bits(code, 3, 3),
                               decode_bits(code, 6, 5) * 4);
    case 0x7: /* bytes and halfwords */
    case 0x8:
        return load ? decode_clobber(code & 7) : (Op){0};
    case 0x9:
        return decode_transfer(load, 1U << high, REGISTER_SP, words);
    case 0xA:
        return code & 0x800 ? decode_unary(OP_ADD_VALUE, high, REGISTER_SP, words)
                            : decode_unary(OP_CONSTANT, high, 0, decode_pool(address) + words);
    case 0xB:
        return miscellaneous(address, code);
    case 0xC:
        return decode_multiple(load, code & 0xFF, high, false, true);
    case 0xD:
        return conditional(address, code);
    default:
        return decode_branch(OP_BRANCH, address, (code & 0x7FF) << 1, 12);
    }
}
