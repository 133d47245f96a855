/* The 32-bit instructions of Armv7-M and Armv8-M. */
#include "unwind/decode.h"

#include "symbols/thumb.h"

#define SECURE_GATEWAY 0xE97F
#define SYSTEM_REGISTER_MSP 8

enum {
    ALU_AND = 0,
    ALU_BIC = 1,
    ALU_ORR = 2, /* MOV, when n is pc */
    ALU_ADD = 8,
    ALU_SUB = 13,
};

/* The fields that most encodings keep in the same place. */
typedef struct {
    uint32_t address, first, second;
    uint32_t n, t, d, m;
    bool load;
} Wide;

static uint32_t signed_by(bool up, uint32_t offset)
{
    return up ? offset : 0 - offset;
}

static Op dual(const Wide *wide)
{
    uint32_t offset = signed_by(wide->first & 0x80, (wide->second & 0xFF) * 4);
    Op op = decode_transfer(wide->load, 1U << wide->t, wide->n, wide->first & 0x100 ? offset : 0);
    op.list[op.count++] = (uint8_t)wide->d;
    op.step = wide->first & 0x20 ? offset : 0;
    return op;
}

static Op dual_or_exclusive(const Wide *wide)
{
    if (wide->first & 0x120) {
        return wide->first == SECURE_GATEWAY ? (Op){0} : dual(wide);
    }
    if ((wide->first & 0xFFF0) == 0xE8D0 && (wide->second & 0xFFE0) == 0xF000) {
        return (Op){.kind = OP_TABLE, .value = wide->second & 0x10 ? 2 : 1};
    }
    uint32_t status = wide->first & 0x80 ? wide->m : wide->d;
    return decode_clobber(wide->load ? wide->t : status);
}

static Op multiple(const Wide *wide)
{
    if (wide->n == REGISTER_PC) { /* CLRM */
        return (Op){.clobbers = wide->second};
    }
    return decode_multiple(wide->load, wide->second, wide->n, wide->first & 0x100,
                           wide->first & 0x20);
}

static Op with_shifted_register(const Wide *wide)
{
    uint32_t operation = decode_bits(wide->first, 5, 4);
    bool plain = (wide->second & 0xF0F0) == 0 && wide->d != REGISTER_PC;
    if (plain && operation == ALU_ORR && wide->n == REGISTER_PC) {
        return decode_unary(OP_ADD_VALUE, wide->d, wide->m, 0);
    }
    if (plain && (operation == ALU_ADD || operation == ALU_SUB)) {
        return decode_binary(operation == ALU_ADD ? OP_ADD : OP_SUBTRACT, wide->d, wide->n,
                             wide->m);
    }
    return decode_clobber(wide->d);
}

static Op coprocessor(const Wide *wide)
{
    if ((wide->first & 0xEFE0) == 0xEC40) { /* to or from two registers */
        return (Op){.clobbers = wide->load ? 1U << wide->t | 1U << wide->n : 0};
    }
    if ((wide->first & 0xEE20) == 0xEC20) { /* VPUSH, VPOP and others that move their base */
        bool floating = (wide->second & 0x0E00) == 0x0A00;
        uint32_t step = signed_by(wide->first & 0x80, (wide->second & 0xFF) * 4);
        return floating ? decode_unary(OP_ADD_VALUE, wide->n, wide->n, step)
                        : decode_clobber(wide->n);
    }
    bool to_register = (wide->first & 0xEF10) == 0xEE10 && wide->second & 0x10;
    return to_register ? decode_clobber(wide->t) : (Op){0};
}

static Op control(const Wide *wide)
{
    if ((wide->first & 0xFFE0) == 0xF3E0) { /* MRS */
        return decode_clobber(wide->d);
    }
    if ((wide->first & 0xFFE0) == 0xF380 && (wide->second & 0xFF) == SYSTEM_REGISTER_MSP) {
        return decode_clobber(REGISTER_SP);
    }
    if ((wide->first & 0xFFF0) == 0xF7F0) {
        return (Op){.kind = OP_TRAP};
    }
    return (Op){.kind = wide->first == 0xF3AF && wide->second == 0x8000 ? OP_NOP : OP_OTHER};
}

static Op branch_or_control(const Wide *wide)
{
    uint32_t target = thumb_wide_branch_target(wide->address, wide->first, wide->second);
    bool links = wide->second & 0x4000;
    if (wide->second & 0x1000) {
        return (Op){.kind = links ? OP_CALL : OP_BRANCH, .value = target};
    }
    if (links) { /* Armv8.1-M's loops, which count in lr and leave the stack as they found it */
        return decode_clobber(REGISTER_LR);
    }
    if ((wide->first & 0x0380) == 0x0380) {
        return control(wide);
    }
    return (Op){.kind = OP_BRANCH_IF, .value = target};
}

static uint32_t twelve_bits(const Wide *wide)
{
    return (wide->first & 0x400) << 1 | (wide->second & 0x7000) >> 4 | (wide->second & 0xFF);
}

static uint32_t expand(uint32_t bits)
{
    static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};
    return bits < 0x400 ? (bits & 0xFF) * patterns[bits >> 8]
                        : (0x80 | (bits & 0x7F)) << (32 - (bits >> 7));
}

static Op with_expanded_value(const Wide *wide)
{
    uint32_t operation = decode_bits(wide->first, 5, 4);
    uint32_t value = expand(twelve_bits(wide));
    if (wide->d == REGISTER_PC) { /* a comparison */
        return (Op){0};
    }
    if (operation == ALU_ADD || operation == ALU_SUB) {
        return decode_unary(OP_ADD_VALUE, wide->d, wide->n, signed_by(operation == ALU_ADD, value));
    }
    if (operation == ALU_ORR && wide->n == REGISTER_PC) {
        return decode_unary(OP_CONSTANT, wide->d, 0, value);
    }
    return operation <= ALU_BIC ? decode_unary(OP_MASK, wide->d, wide->n, 0)
                                : decode_clobber(wide->d);
}

static Op with_plain_value(const Wide *wide)
{
    uint32_t operation = wide->first & 0x1F0;
    if (operation == 0x040 || operation == 0x0C0) { /* MOVW, MOVT */
        return decode_unary(operation == 0x040 ? OP_CONSTANT : OP_TOP_HALF, wide->d, wide->d,
                            wide->n << 12 | twelve_bits(wide));
    }
    if (operation != 0x000 && operation != 0x0A0) { /* all but ADDW and SUBW */
        return decode_clobber(wide->d);
    }
    uint32_t value = signed_by(operation == 0, twelve_bits(wide));
    return wide->n == REGISTER_PC
               ? decode_unary(OP_CONSTANT, wide->d, 0, decode_pool(wide->address) + value)
               : decode_unary(OP_ADD_VALUE, wide->d, wide->n, value);
}

static Op single_word(const Wide *wide)
{
    bool up = wide->first & 0x80;
    if (wide->n == REGISTER_PC) {
        return decode_unary(OP_LITERAL, wide->t, 0,
                            decode_pool(wide->address) + signed_by(up, wide->second & 0xFFF));
    }
    if (up) {
        return decode_transfer(wide->load, 1U << wide->t, wide->n, wide->second & 0xFFF);
    }
    if (!(wide->second & 0x800)) {
        return wide->load ? decode_binary(OP_LOAD_INDEXED, wide->t, wide->n, wide->m) : (Op){0};
    }
    uint32_t offset = signed_by(wide->second & 0x200, wide->second & 0xFF);
    Op op = decode_transfer(wide->load, 1U << wide->t, wide->n, wide->second & 0x400 ? offset : 0);
    op.step = wide->second & 0x100 ? offset : 0;
    return op;
}

static Op single(const Wide *wide)
{
    Op word = single_word(wide);
    if (decode_bits(wide->first, 5, 2) == 2) {
        return word;
    }
    Op op = word.step != 0 ? decode_unary(OP_ADD_VALUE, wide->n, wide->n, word.step) : (Op){0};
    op.clobbers = wide->load ? 1U << wide->t : 0;
    return op;
}

Op decode_wide(uint32_t address, uint32_t first, uint32_t second)
{
    Wide wide = {address,           first,        second,      first & 0xF, second >> 12,
                 second >> 8 & 0xF, second & 0xF, first & 0x10};
    if ((first & 0xEC00) == 0xEC00) {
        return coprocessor(&wide);
    }
    if (first < 0xEA00) {
        return first & 0x40 ? dual_or_exclusive(&wide) : multiple(&wide);
    }
    if (first < 0xF000) {
        return with_shifted_register(&wide);
    }
    if (first < 0xF800) {
        if (second & 0x8000) {
            return branch_or_control(&wide);
        }
        return first & 0x200 ? with_plain_value(&wide) : with_expanded_value(&wide);
    }
    if (first < 0xFA00) {
        return single(&wide);
    }
    bool long_result = first >= 0xFB80;
    return (Op){.clobbers = 1U << wide.d | (long_result ? 1U << wide.t : 0)};
}
