#include "unwind/state.h"

#include <string.h>

#define UNKNOWN ((Value){VALUE_UNKNOWN, 0})

/* The registers that the core stacks, in its order. */
static const uint8_t STACKED[] = {0, 1, 2, 3, REGISTER_IP, REGISTER_LR};

static bool on_stack(const State *state, uint32_t reg)
{
    return state->registers[reg].kind == VALUE_STACK;
}

static bool same(Value a, Value b)
{
    return a.kind == b.kind && a.number == b.number;
}

State state_at_entry(uint32_t pushed)
{
    return (State){.registers = {[REGISTER_R7] = {VALUE_CALLERS_R7, 0},
                                 [REGISTER_SP] = {VALUE_STACK, 0 - pushed},
                                 [REGISTER_LR] = {VALUE_RETURN, 0}}};
}

static Value plus(Value value, uint32_t number)
{
    if (value.kind == VALUE_CONSTANT || value.kind == VALUE_STACK) {
        return (Value){value.kind, value.number + number};
    }
    return number == 0 ? value : UNKNOWN;
}

static Value times(Value value, uint32_t number)
{
    return value.kind == VALUE_CONSTANT ? (Value){VALUE_CONSTANT, value.number * number} : UNKNOWN;
}

static Value sum(Value a, Value b)
{
    Value constant = b.kind == VALUE_CONSTANT ? b : a;
    Value other = b.kind == VALUE_CONSTANT ? a : b;
    if (constant.kind != VALUE_CONSTANT) {
        return UNKNOWN;
    }
    return other.kind == VALUE_UNKNOWN ? (Value){VALUE_IN_TABLE, constant.number}
                                       : plus(other, constant.number);
}

static Value literal(const Program *program, uint32_t address)
{
    uint32_t word = 0;
    return program_read(program, address, sizeof word, &word)
               ? (Value){VALUE_CONSTANT, GUINT32_FROM_LE(word)}
               : UNKNOWN;
}

static Value load(const State *state, Value address)
{
    if (address.kind == VALUE_IN_TABLE) {
        return (Value){VALUE_TABLE_ENTRY, address.number};
    }
    int32_t slot = (int32_t)address.number;
    if (address.kind != VALUE_STACK || slot == 0) {
        return UNKNOWN;
    }
    if (slot == state->return_slot) {
        return (Value){VALUE_RETURN, 0};
    }
    return slot == state->r7_slot ? (Value){VALUE_CALLERS_R7, 0} : UNKNOWN;
}

/* The first copy is the one that lasts: a -pg build pushes lr a second time. */
static void note_store(int32_t *saved_at, int32_t slot, bool stores_it)
{
    if (stores_it && *saved_at == 0) {
        *saved_at = slot;
    } else if (!stores_it && *saved_at == slot) {
        *saved_at = 0;
    }
}

static void store(State *state, Value address, Value value)
{
    int32_t slot = (int32_t)address.number;
    if (address.kind == VALUE_STACK && slot < 0 && slot % 4 == 0) {
        note_store(&state->return_slot, slot, value.kind == VALUE_RETURN);
        note_store(&state->r7_slot, slot, value.kind == VALUE_CALLERS_R7);
    }
}

static void transfer(State *state, const Op *op)
{
    Value base = state->registers[op->n];
    if (op->step != 0) {
        state->registers[op->n] = plus(base, op->step);
    }
    for (uint32_t i = 0; i < op->count; i++) {
        Value address = plus(base, op->value + 4 * i);
        if (op->kind == OP_LOAD) {
            state->registers[op->list[i]] = load(state, address);
        } else {
            store(state, address, state->registers[op->list[i]]);
        }
    }
}

static Value result(const State *state, const Op *op, const Program *program)
{
    Value n = state->registers[op->n];
    Value m = state->registers[op->m];
    switch (op->kind) {
    case OP_CONSTANT:
        return (Value){VALUE_CONSTANT, op->value};
    case OP_TOP_HALF:
        return n.kind == VALUE_CONSTANT ? (Value){n.kind, op->value << 16 | (n.number & 0xFFFF)}
                                        : UNKNOWN;
    case OP_ADD_VALUE:
        return plus(n, op->value);
    case OP_ADD:
        return sum(n, m);
    case OP_SUBTRACT:
        return m.kind == VALUE_CONSTANT ? plus(n, 0 - m.number) : UNKNOWN;
    case OP_MULTIPLY:
        return times(n, op->value);
    case OP_MASK:
        return n.kind == VALUE_STACK && n.number == 0 ? (Value){VALUE_REALIGNED, 0} : UNKNOWN;
    case OP_LITERAL:
        return literal(program, op->value);
    default:
        return load(state, sum(n, m));
    }
}

/* An interrupt overwrites what is below sp. */
static void drop_popped_slots(State *state)
{
    int32_t sp = (int32_t)state->registers[REGISTER_SP].number;
    if (on_stack(state, REGISTER_SP)) {
        state->return_slot = state->return_slot < sp ? 0 : state->return_slot;
        state->r7_slot = state->r7_slot < sp ? 0 : state->r7_slot;
    }
}

bool state_apply(State *state, const Op *op, const Program *program)
{
    bool jumps = false;
    state->registers[REGISTER_PC] = UNKNOWN;
    if (op->kind == OP_LOAD || op->kind == OP_STORE) {
        transfer(state, op);
        jumps = op->kind == OP_LOAD && memchr(op->list, REGISTER_PC, op->count) != NULL;
    } else if (op->kind >= OP_CONSTANT && op->kind <= OP_LOAD_INDEXED) {
        state->registers[op->d] = result(state, op, program);
        jumps = op->d == REGISTER_PC;
    }
    state_clobber(state, op->clobbers);
    /* Only a handler aligns the stack before it has made a frame. */
    state->root |= state->registers[REGISTER_SP].kind == VALUE_REALIGNED;
    drop_popped_slots(state);
    return jumps;
}

void state_clobber(State *state, uint32_t registers)
{
    for (uint32_t reg = 0; registers >> reg != 0; reg++) {
        if (registers >> reg & 1) {
            state->registers[reg] = UNKNOWN;
        }
    }
}

bool state_join(State *state, const State *other)
{
    bool changed = false;
    for (uint32_t reg = 0; reg < REGISTER_PC; reg++) {
        Value *value = &state->registers[reg];
        if (value->kind != VALUE_UNKNOWN && !same(*value, other->registers[reg])) {
            *value = UNKNOWN;
            changed = true;
        }
    }
    if (state->return_slot != 0 && state->return_slot != other->return_slot) {
        state->return_slot = 0;
        changed = true;
    }
    if (state->r7_slot != 0 && state->r7_slot != other->r7_slot) {
        state->r7_slot = 0;
        changed = true;
    }
    changed |= state->root && !other->root;
    state->root &= other->root;
    return changed;
}

bool state_conflicts(const State *state, const State *other)
{
    bool same_frame_pointer = on_stack(state, REGISTER_R7) &&
                              same(state->registers[REGISTER_R7], other->registers[REGISTER_R7]);
    return state->return_slot != other->return_slot ||
           (!same_frame_pointer &&
            !same(state->registers[REGISTER_SP], other->registers[REGISTER_SP]));
}

uint32_t state_depth(const State *state)
{
    if (on_stack(state, REGISTER_SP)) {
        return 0 - state->registers[REGISTER_SP].number;
    }
    return on_stack(state, REGISTER_R7) ? UINT32_MAX : 0;
}

static int32_t return_place(const State *state)
{
    if (state->return_slot != 0) {
        return state->return_slot;
    }
    for (int32_t i = G_N_ELEMENTS(STACKED) - 1; i >= 0; i--) {
        if (state->registers[STACKED[i]].kind == VALUE_RETURN) {
            return 4 * i;
        }
    }
    return FWPROF_RETURN_UNKNOWN;
}

static Rule frame_rule(const State *state)
{
    uint32_t base = on_stack(state, REGISTER_SP) ? REGISTER_SP : REGISTER_R7;
    if (!on_stack(state, base)) {
        return RULE_UNKNOWN;
    }
    uint32_t size = 0 - state->registers[base].number;
    int32_t return_at = return_place(state);
    int32_t r7_at = state->r7_slot;
    if (r7_at == 0 && state->registers[REGISTER_R7].kind != VALUE_CALLERS_R7) {
        /* It is lost. The return address is odd, so no caller will take that for its frame. */
        r7_at = return_at;
    }
    /* The walker checks only that the frame is readable, so the slots have to be inside it. */
    int32_t lowest = MIN(return_at, r7_at);
    if (return_at == FWPROF_RETURN_UNKNOWN || size > UINT16_MAX || size % 4 != 0 || r7_at > 0 ||
        lowest < INT8_MIN || lowest < -(int32_t)size) {
        return RULE_UNKNOWN;
    }
    return (Rule){(uint16_t)(size | (base == REGISTER_R7 ? FWPROF_RULE_FROM_R7 : 0)),
                  (int8_t)return_at, (int8_t)r7_at};
}

Rule state_rule(const State *state)
{
    Rule rule = frame_rule(state);
    return state->root && rule_equal(rule, RULE_UNKNOWN) ? RULE_ROOT : rule;
}
