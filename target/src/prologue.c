/* In Thumb-1, GCC saves r8 to r11 by way of lr, and calls the hook only afterwards:
 *
 *     push {r4-r7, lr};  mov lr, r8 ...;  push {..., lr};  sub sp ...;  push {lr};  bl hook
 *
 * The hook then gets a register's contents for a return address. Each such value would be a new
 * arc and fill the table, so this reads the prologue backwards to find the true one. */
#include "runtime.h"

#if FWPROF_THUMB1

#define LONGEST_PROLOGUE 10U

#define IS_PUSH_WITH_LR(op) (((op)&0xFF00U) == 0xB500U)
#define IS_SUB_SP(op) (((op)&0xFF80U) == 0xB080U)
#define IS_ADD_REGISTER_TO_SP(op) (((op)&0xFFC7U) == 0x4485U)
#define IS_LOAD_LITERAL(op) (((op)&0xF800U) == 0x4800U)
#define IS_SET_FRAME_POINTER(op) (((op)&0xFF00U) == 0xAF00U)
#define IS_MOVE_FROM_R8_TO_R11(op) (((op)&0xFF60U) == 0x4640U)
#define MOVES_TO_LR(op) (((op)&0x87U) == 0x86U)

/* A push may be the first thing in its memory, and reading before it could fault. */
#define MAY_START_MEMORY(code) (((uintptr_t)(code)&0x3FFU) == 0)

FWPROF_INLINE uint32_t fwprof_words_pushed(uint32_t push)
{
    uint32_t words = 0;
    for (uint32_t registers = push & 0x1FFU; registers != 0; registers &= registers - 1) {
        words++;
    }
    return words;
}

FWPROF_UNINSTRUMENTED uint32_t fwprof_find_caller(uint32_t from, uint32_t self,
                                                  const uint32_t *stack)
{
    const uint16_t *code = (const uint16_t *)(self & ~1U) - 3;
    bool moved_to_lr = false;
    bool passed_push = false;
    bool large_frame = false;
    for (uint32_t step = 0; step < LONGEST_PROLOGUE; step++) {
        if (IS_PUSH_WITH_LR(*code) && MAY_START_MEMORY(code)) {
            break;
        }
        uint32_t op = *--code;
        if (IS_PUSH_WITH_LR(op) && moved_to_lr == passed_push) {
            stack += fwprof_words_pushed(op);
            if (moved_to_lr) {
                return stack[-1];
            }
            passed_push = true;
        } else if (passed_push) {
            if (!IS_MOVE_FROM_R8_TO_R11(op)) {
                break;
            }
            moved_to_lr |= MOVES_TO_LR(op);
        } else if (IS_SUB_SP(op)) {
            stack += op & 0x7FU;
        } else if (IS_ADD_REGISTER_TO_SP(op)) {
            large_frame = true;
        } else if (IS_LOAD_LITERAL(op) && large_frame) {
            stack -= ((const int32_t *)((uintptr_t)(code + 2) & ~3U))[op & 0xFFU] / 4;
        } else if (!IS_SET_FRAME_POINTER(op)) {
            break;
        }
    }
    return from;
}

#endif
