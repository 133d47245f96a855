/* Finds the calls in Thumb code. Every report on a -pg build needs them, so this decodes just the
 * few branch encodings, a hundred times faster than a disassembler would. For any other machine
 * it finds nothing. */
#ifndef SYMBOLS_THUMB_H
#define SYMBOLS_THUMB_H

#include "model/program.h"

/* Sets each function's `hook_return` and `loses_caller`. */
void thumb_find_hooks(Program *program);

/* Fills the program's `calls`, and sets each function's `address_taken`. */
void thumb_find_calls(Program *program);

/* `offset` is signed, of `width` bits. */
static inline uint32_t thumb_branch_target(uint32_t address, uint32_t offset, unsigned width)
{
    uint32_t sign = 1U << (width - 1);
    return address + 4 + ((offset ^ sign) - sign);
}

/* Of BL, B.W or B<cond>.W, from its two halfwords. */
static inline uint32_t thumb_wide_branch_target(uint32_t address, uint32_t first, uint32_t second)
{
    uint32_t sign = first >> 10 & 1;
    uint32_t j1 = second >> 13 & 1;
    uint32_t j2 = second >> 11 & 1;
    uint32_t low = (second & 0x7FF) << 1;
    if (second & 0x1000) {
        uint32_t high = sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22;
        return thumb_branch_target(address, high | (first & 0x3FF) << 12 | low, 25);
    }
    uint32_t high = sign << 20 | j2 << 19 | j1 << 18;
    return thumb_branch_target(address, high | (first & 0x3F) << 12 | low, 21);
}

#endif
