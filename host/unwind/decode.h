/* What a Thumb instruction does to the core registers, as far as following a stack needs. Capstone
 * takes longer to decode a large program than `patch` may take in all. */
#ifndef UNWIND_DECODE_H
#define UNWIND_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    REGISTER_R7 = 7,
    REGISTER_IP = 12,
    REGISTER_SP = 13,
    REGISTER_LR = 14,
    REGISTER_PC = 15,
    REGISTER_COUNT,
};

typedef enum {
    OP_OTHER,        /* changes no more than `clobbers` */
    OP_NOP,          /* may be padding */
    OP_CONSTANT,     /* d = value */
    OP_TOP_HALF,     /* d's top half = value */
    OP_ADD_VALUE,    /* d = n + value */
    OP_ADD,          /* d = n + m */
    OP_SUBTRACT,     /* d = n - m */
    OP_MULTIPLY,     /* d = n * value: a shift or a negation */
    OP_MASK,         /* d = some bits of n */
    OP_LITERAL,      /* d = the word at `value` */
    OP_LOAD_INDEXED, /* d = the word at n + m, perhaps with m scaled */
    OP_LOAD,         /* `list` = the words from n + value; then n += step */
    OP_STORE,        /* likewise */
    OP_BRANCH,       /* to `value` */
    OP_BRANCH_IF,
    OP_CALL,
    OP_CALL_POINTER,
    OP_TABLE, /* jumps by the table that follows, whose entries have `value` bytes */
    OP_IT,    /* `value` is its low byte */
    OP_TRAP,
} OpKind;

typedef struct {
    OpKind kind;
    uint32_t size;
    uint32_t d, n, m;
    uint32_t value;
    uint32_t step;
    uint32_t clobbers; /* a bit for each register */
    uint32_t count;
    uint8_t list[REGISTER_COUNT];
} Op;

/* Whether an instruction that starts with this halfword has a second. */
static inline bool decode_is_wide(uint32_t first)
{
    return first >= 0xE800;
}

Op decode_narrow(uint32_t address, uint32_t code);
Op decode_wide(uint32_t address, uint32_t first, uint32_t second);

/* For the decoders. */

static inline uint32_t decode_bits(uint32_t code, unsigned lowest, unsigned count)
{
    return code >> lowest & ((1U << count) - 1);
}

static inline Op decode_clobber(uint32_t reg)
{
    return (Op){.clobbers = 1U << reg};
}

static inline Op decode_unary(OpKind kind, uint32_t d, uint32_t n, uint32_t value)
{
    return (Op){.kind = kind, .d = d, .n = n, .value = value};
}

static inline Op decode_binary(OpKind kind, uint32_t d, uint32_t n, uint32_t m)
{
    return (Op){.kind = kind, .d = d, .n = n, .m = m};
}

/* What an instruction at `address` gets for pc when it looks for data. */
static inline uint32_t decode_pool(uint32_t address)
{
    return (address + 4) & ~3U;
}

/* `offset` is signed, and has `width` bits. */
Op decode_branch(OpKind kind, uint32_t address, uint32_t offset, unsigned width);

/* Moves the registers in the `mask` to or from the words at n + offset. */
Op decode_transfer(bool load, uint32_t mask, uint32_t n, uint32_t offset);

/* The same, to or from the words that start at n, or that end there if `below`. */
Op decode_multiple(bool load, uint32_t mask, uint32_t n, bool below, bool moves_n);

#endif
