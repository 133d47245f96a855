#include "symbols/thumb.h"

#include "model/spans.h"

#include <string.h>

#define PUSH_LR 0xB500
#define LR 14

typedef struct {
    uint64_t address;
    uint32_t first;
    uint32_t second; /* of a 32-bit instruction */
    uint8_t size;
} Instruction;

/* Steps through a function's instructions, around its literal pools. */
typedef struct {
    const Program *program;
    ProgramSpan span;
    const uint8_t *bytes;
    uint64_t next;
    uint64_t code_end; /* of the stretch that `next` is in */
} Cursor;

typedef enum {
    FLOW_ON,
    FLOW_CALL,
    FLOW_JUMP,
    FLOW_CALL_POINTER,
    FLOW_JUMP_POINTER,
} Flow;

/* M-profile instructions are little-endian even where data is not. */
static uint32_t halfword(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static uint32_t data_word(const Program *program, const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return program->big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

static Cursor cursor_over(const Program *program, ProgramSpan span)
{
    const uint8_t *bytes = program_bytes(program, span.start, span.end - span.start);
    return (Cursor){program, span, bytes, span.start, span.start};
}

static inline bool cursor_next(Cursor *cursor, Instruction *instruction)
{
    if (cursor->bytes == NULL) {
        return false;
    }
    while (cursor->next + 2 > cursor->code_end) {
        if (cursor->code_end >= cursor->span.end) {
            return false;
        }
        ProgramSpan stretch = spans_at(cursor->program->literals, cursor->code_end);
        uint64_t end = MIN(stretch.end, cursor->span.end);
        cursor->next = stretch.index == PROGRAM_NONE ? cursor->code_end : end;
        cursor->code_end = end;
    }
    const uint8_t *bytes = cursor->bytes + (cursor->next - cursor->span.start);
    *instruction = (Instruction){.address = cursor->next, .first = halfword(bytes), .size = 2};
    if (instruction->first >= 0xE800 && cursor->next + 4 <= cursor->code_end) {
        instruction->second = halfword(bytes + 2);
        instruction->size = 4;
    }
    cursor->next += instruction->size;
    return true;
}

static Flow decode_wide(const Instruction *instruction, uint64_t *target)
{
    uint32_t first = instruction->first;
    uint32_t second = instruction->second;
    if ((first & 0xF800) != 0xF000 || !(second & 0x8000)) {
        return FLOW_ON;
    }
    bool always = second & 0x1000; /* BL or B.W, and not B<cond>.W */
    bool links = second & 0x4000;
    if (!always && (links || (first & 0x0380) == 0x0380)) {
        return FLOW_ON;
    }
    *target = thumb_wide_branch_target((uint32_t)instruction->address, first, second);
    return links ? FLOW_CALL : FLOW_JUMP;
}

static inline Flow decode(const Instruction *instruction, uint64_t *target)
{
    uint32_t first = instruction->first;
    if (instruction->size == 4) {
        return decode_wide(instruction, target);
    }
    if ((first & 0xF800) == 0xE000) { /* B */
        *target = thumb_branch_target((uint32_t)instruction->address, (first & 0x7FF) << 1, 12);
        return FLOW_JUMP;
    }
    if (first >= 0xD000 && first < 0xDE00) { /* B<cond> */
        *target = thumb_branch_target((uint32_t)instruction->address, (first & 0xFF) << 1, 9);
        return FLOW_JUMP;
    }
    if ((first & 0xFF80) == 0x4780) { /* BLX */
        return FLOW_CALL_POINTER;
    }
    bool is_bx = (first & 0xFF80) == 0x4700;
    return is_bx && (first >> 3 & 0xF) != LR ? FLOW_JUMP_POINTER : FLOW_ON;
}

/* Follows MOVW and MOVT. Returns the constant that this instruction completes, or 0. */
static uint32_t track_constant(uint32_t low_halves[16], const Instruction *instruction)
{
    uint32_t first = instruction->first;
    uint32_t second = instruction->second;
    if ((first & 0xFB70) != 0xF240 || second & 0x8000) {
        return 0;
    }
    uint32_t half =
        (first & 0xF) << 12 | (first & 0x400) << 1 | (second & 0x7000) >> 4 | (second & 0xFF);
    uint32_t *low = &low_halves[second >> 8 & 0xF];
    if (first & 0x80) {
        return half << 16 | *low;
    }
    *low = half;
    return 0;
}

/* The function that a Thumb pointer points at the start of. */
static uint32_t pointee(const Program *program, uint32_t pointer)
{
    uint32_t index = pointer & 1 ? program_function_at(program, pointer - 1) : PROGRAM_NONE;
    bool at_start = index != PROGRAM_NONE && program_function(program, index)->start == pointer - 1;
    return at_start ? index : PROGRAM_NONE;
}

/* A veneer builds its destination with MOVW and MOVT, or ends with it as a literal. */
static uint32_t veneer_destination(const Program *program, const ProgramFunction *veneer)
{
    Cursor cursor = cursor_over(program, (ProgramSpan){veneer->start, veneer->end, 0});
    uint32_t low_halves[16] = {0};
    for (Instruction instruction; cursor_next(&cursor, &instruction);) {
        uint32_t constant = track_constant(low_halves, &instruction);
        if (constant != 0) {
            return pointee(program, constant);
        }
    }
    const uint8_t *literal = program_bytes(program, veneer->end - 4, 4);
    return literal != NULL ? pointee(program, data_word(program, literal)) : PROGRAM_NONE;
}

static uint32_t callee_at(const Program *program, uint64_t target)
{
    uint32_t index = program_function_at(program, target);
    if (index != PROGRAM_NONE && program_function(program, index)->veneer) {
        return veneer_destination(program, program_function(program, index));
    }
    return index;
}

static void find_hook(const Program *program, ProgramFunction *function, uint32_t hook)
{
    Cursor cursor = cursor_over(program, (ProgramSpan){function->start, function->end, 0});
    bool overwrote_lr = false;
    uint32_t previous = 0;
    for (Instruction instruction; cursor_next(&cursor, &instruction);) {
        uint64_t target = 0;
        if (decode(&instruction, &target) == FLOW_CALL) {
            if (previous == PUSH_LR && callee_at(program, target) == hook) {
                function->hook_return = cursor.next;
                function->loses_caller = overwrote_lr;
            }
            return; /* the hook comes before any other call */
        }
        overwrote_lr |= (instruction.first & 0xFF87) == 0x4686; /* MOV lr, Rm */
        previous = instruction.first;
    }
}

void thumb_find_hooks(Program *program)
{
    const ProgramSymbol *symbol = program_symbol(program, PROGRAM_CALL_HOOK);
    uint32_t hook = symbol != NULL ? program_function_at(program, symbol->address) : PROGRAM_NONE;
    if (program->machine != PROGRAM_MACHINE_ARM || hook == PROGRAM_NONE) {
        return;
    }
    for (guint i = 0; i < program->functions->len; i++) {
        find_hook(program, program_function(program, i), hook);
    }
}

static void note_pointer(const Program *program, uint32_t pointer)
{
    uint32_t index = pointee(program, pointer);
    if (index != PROGRAM_NONE) {
        program_function(program, index)->address_taken = true;
    }
}

static void find_calls(Program *program, ProgramSpan span)
{
    const ProgramFunction *function = program_function(program, span.index);
    Cursor cursor = cursor_over(program, span);
    uint32_t low_halves[16] = {0};
    for (Instruction instruction; cursor_next(&cursor, &instruction);) {
        uint64_t target = 0;
        Flow flow = decode(&instruction, &target);
        if (flow == FLOW_ON) {
            uint32_t constant = track_constant(low_halves, &instruction);
            if (constant & 1) {
                note_pointer(program, constant);
            }
            continue;
        }
        /* Armv6-M also uses BL for long jumps within a function. */
        bool direct = flow == FLOW_CALL || flow == FLOW_JUMP;
        bool recursive = flow == FLOW_CALL && target == function->start;
        bool stays = direct && !recursive && target >= span.start && target < span.end;
        if (!stays && cursor.next != function->hook_return) {
            ProgramCall call = {instruction.address,
                                direct ? callee_at(program, target) : PROGRAM_NONE,
                                instruction.size, flow == FLOW_JUMP || flow == FLOW_JUMP_POINTER};
            g_array_append_val(program->calls, call);
        }
    }
}

static void find_stored_pointers(const Program *program, const ProgramRegion *region)
{
    for (uint64_t at = (region->start + 3) / 4 * 4; at + 4 <= region->end;) {
        ProgramSpan owner = program_span_at(program, at);
        ProgramSpan literal = spans_at(program->literals, at);
        bool is_data =
            owner.index == PROGRAM_NONE ||
            (literal.index != PROGRAM_NONE && !program_function(program, owner.index)->veneer);
        uint64_t end = MIN(MIN(owner.end, literal.end), region->end);
        for (; is_data && at < end && at + 4 <= region->end; at += 4) {
            note_pointer(program, data_word(program, region->bytes + (at - region->start)));
        }
        at = (end + 3) / 4 * 4;
    }
}

void thumb_find_calls(Program *program)
{
    if (program->machine != PROGRAM_MACHINE_ARM || program->word_size != 4) {
        return;
    }
    for (guint i = 0; i < program->spans->len; i++) {
        ProgramSpan span = g_array_index(program->spans, ProgramSpan, i);
        if (!program_function(program, span.index)->veneer) {
            find_calls(program, span);
        }
    }
    for (guint i = 0; i < program->regions->len; i++) {
        find_stored_pointers(program, &g_array_index(program->regions, ProgramRegion, i));
    }
}
