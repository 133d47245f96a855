/* A call goes on only once its callee is seen to return. Even then the compiler may have known
 * better and put unrelated code after it, so that edge is doubtful: it is taken after all sure
 * ones, and not at all if it conflicts with them. */
#include "unwind/flow.h"

#include "unwind/switches.h"

#include <string.h>

#define OUTLINED_PREFIX "OUTLINED_FUNCTION_"
#define THROW_PREFIX "__gnu_Unwind_"
#define SCRATCH_REGISTERS (0xFU | 1U << REGISTER_IP)
#define HOOK_PUSHED 4

typedef struct {
    Body *body;
    uint32_t address;
} Place;

typedef struct {
    Place to;
    State state;
    bool tail; /* no path: `to.body` returns if the function that it waits for does */
} Edge;

typedef struct {
    Code *code;
    GArray *changed;  /* Place */
    GArray *doubtful; /* Edge */
    GArray *cases;    /* uint32_t; kept to spare allocations */
} Flow;

static Halfword *halfword_at(Place place)
{
    return body_halfword(place.body, place.address);
}

static bool absorb(Halfword *halfword, const State *state)
{
    if (halfword->state == NULL || (halfword->state->guessed && !state->guessed)) {
        g_free(halfword->state);
        halfword->state = g_memdup2(state, sizeof *state);
        return true;
    }
    return state->guessed == halfword->state->guessed && state_join(halfword->state, state);
}

static void merge(Flow *flow, Place place, const State *state)
{
    if (!body_has_instruction(place.body, place.address)) {
        return;
    }
    Halfword *halfword = halfword_at(place);
    if (absorb(halfword, state) && !halfword->queued) {
        halfword->queued = true;
        g_array_append_val(flow->changed, place);
    }
}

static void enter(Flow *flow, Place place)
{
    State state = state_at_entry(place.body->hook ? HOOK_PUSHED : 0);
    bool resets = place.body->handler && place.address == flow->code->reset;
    state.root = resets || (place.body->handler && !place.body->called);
    state_clobber(&state, resets ? 1U << REGISTER_LR : 0);
    merge(flow, place, &state);
}

static void note_return(Flow *flow, Body *body)
{
    body->returns = true;
    if (body->waiting != NULL) {
        g_array_append_vals(flow->doubtful, body->waiting->data, body->waiting->len);
        g_clear_pointer(&body->waiting, g_array_unref);
    }
}

/* Unknown code, for which `callee` is NULL, is taken to return. */
static void once_it_returns(Flow *flow, Body *callee, const Edge *edge)
{
    bool waits = callee != NULL && !callee->returns;
    if (waits && callee->waiting == NULL) {
        callee->waiting = g_array_new(FALSE, FALSE, sizeof(Edge));
    }
    g_array_append_vals(waits ? callee->waiting : flow->doubtful, edge, 1);
}

static void take_doubtful(Flow *flow, const Edge *edge)
{
    if (edge->tail) {
        note_return(flow, edge->to.body);
        return;
    }
    for (Place at = edge->to; body_has_instruction(at.body, at.address);
         at.address += body_decode(at.body, at.address).size) {
        const State *known = halfword_at(at)->state;
        if (known != NULL && !known->guessed && state_conflicts(known, &edge->state)) {
            return;
        }
        if (!halfword_at(at)->padding) {
            merge(flow, edge->to, &edge->state);
            return;
        }
    }
}

/* A function that is only jumped to takes its state from there: it may be a shared epilogue. */
static void jump(Flow *flow, Body *from, uint32_t target, const State *state)
{
    Body *body = body_holds(from, target) ? from : code_body_at(flow->code, target);
    if (body != from) {
        once_it_returns(flow, body, &(Edge){.to = {from, 0}, .tail = true});
    }
    if (body == from ||
        (body != NULL && !((body->called || body->handler) && target == body->start))) {
        merge(flow, (Place){body, target}, state);
    }
}

static void note_depth(Body *body, const State *state)
{
    if (body->deepest == NULL || state_depth(state) > state_depth(body->deepest)) {
        g_free(body->deepest);
        body->deepest = g_memdup2(state, sizeof *state);
    }
}

static void dispatch(Flow *flow, Place place, const State *state)
{
    g_array_set_size(flow->cases, 0);
    switches_find_cases(flow->code, place.body, place.address, state->registers[REGISTER_PC],
                        flow->cases);
    for (guint i = 0; i < flow->cases->len; i++) {
        Edge edge = {{place.body, g_array_index(flow->cases, uint32_t, i)}, *state, false};
        halfword_at(edge.to)->target = true;
        g_array_append_val(flow->doubtful, edge);
    }
    /* Without a known stack it is longjmp or the like, which does not come back. */
    if (!rule_equal(state_rule(state), RULE_UNKNOWN)) {
        note_depth(place.body, state);
        if (flow->cases->len == 0) {
            note_return(flow, place.body);
        }
    }
}

static bool is_named(const Body *body, const char *prefix)
{
    return body != NULL && g_str_has_prefix(body->function->symbol, prefix);
}

/* The hook pops the word that was pushed for it, which may be a leaf's only copy of lr. A hook that
 * does not start by saving its own lr is the Thumb-1 one, which overwrites that word. */
static Rule return_from_hook(const Body *hook, State *state)
{
    Rule pushed = state_rule(state);
    Op pop = decode_multiple(true, 1U << REGISTER_LR, REGISTER_SP, false, true);
    state_apply(state, &pop, NULL);
    if (state->return_slot != 0 || rule_equal(pushed, RULE_ROOT)) {
        return state_rule(state);
    }
    Op first = body_decode(hook, (uint32_t)hook->start);
    bool keeps_word = first.kind == OP_STORE && memchr(first.list, REGISTER_LR, first.count);
    if (!keeps_word || pushed.return_at >= 0 || pushed.size & FWPROF_RULE_FROM_R7) {
        return RULE_UNKNOWN;
    }
    pushed.size -= HOOK_PUSHED;
    return pushed;
}

/* Leaves the state after the call, and returns the rule during it. */
static Rule return_from(const Body *callee, State *state)
{
    if (callee != NULL && callee->hook) {
        return return_from_hook(callee, state);
    }
    /* Around a call to outlined code, clang may keep the return address in one of these. */
    if (!is_named(callee, OUTLINED_PREFIX)) {
        state_clobber(state, SCRATCH_REGISTERS);
    }
    /* During a throw, libgcc rewrites the registers that its own entry points have saved. */
    return is_named(callee, THROW_PREFIX) ? RULE_UNKNOWN : state_rule(state);
}

static void call(Flow *flow, Place place, const Op *op, State *state)
{
    Body *callee = op->kind == OP_CALL ? code_body_at(flow->code, op->value) : NULL;
    state_clobber(state, 1U << REGISTER_LR);
    if (callee != NULL && callee == place.body &&
        op->value != callee->start) { /* Thumb-1's far jump */
        jump(flow, callee, op->value, state);
        return;
    }
    halfword_at(place)->call = true;
    halfword_at(place)->call_rule = return_from(callee, state);
    note_depth(place.body, state);
    if (callee != NULL) {
        enter(flow, (Place){callee, op->value});
    }
    if (callee != NULL && switches_is_helper(callee)) {
        dispatch(flow, place, state);
    } else {
        once_it_returns(flow, callee,
                        &(Edge){{place.body, place.address + op->size}, *state, false});
    }
}

/* Returns whether the next instruction follows at once. */
static bool execute(Flow *flow, Place place, const Op *op, State *state)
{
    bool jumps = state_apply(state, op, flow->code->program);
    if (op->kind == OP_BRANCH || op->kind == OP_BRANCH_IF) {
        jump(flow, place.body, op->value, state);
        return op->kind == OP_BRANCH_IF;
    }
    if (op->kind == OP_CALL || op->kind == OP_CALL_POINTER) {
        call(flow, place, op, state);
        return false;
    }
    if (jumps && state->registers[REGISTER_PC].kind == VALUE_RETURN) {
        note_return(flow, place.body);
    } else if (jumps || op->kind == OP_TABLE) {
        dispatch(flow, place, state);
    }
    return !jumps && op->kind != OP_TABLE && op->kind != OP_TRAP;
}

/* One way through the block of the IT instruction at `place`. An instruction that is skipped can
 * still be interrupted, so where the two ways have different rules there is none. */
static void run_it_block(Flow *flow, Place place, uint32_t it, bool holds, State state)
{
    place.address += 2;
    uint32_t condition = decode_bits(it, 4, 1);
    for (; (it & 0xF) != 0 && body_has_instruction(place.body, place.address); it <<= 1) {
        Halfword *halfword = halfword_at(place);
        Rule rule = state_rule(&state);
        halfword->rule = holds || rule_equal(rule, halfword->rule) ? rule : RULE_UNKNOWN;
        halfword->reached = true;
        Op op = body_decode(place.body, place.address);
        if ((decode_bits(it, 4, 1) == condition) == holds && !execute(flow, place, &op, &state)) {
            return;
        }
        place.address += op.size;
    }
    jump(flow, place.body, place.address, &state);
}

static void run_block(Flow *flow, Place place)
{
    State state = *halfword_at(place)->state;
    bool helper = switches_is_helper(place.body);
    for (;;) {
        if (helper) { /* it moves lr on to the case, which is in the same function */
            state.registers[REGISTER_LR] = (Value){VALUE_RETURN, 0};
        }
        halfword_at(place)->rule = state_rule(&state);
        halfword_at(place)->reached = true;
        Op op = body_decode(place.body, place.address);
        if (op.kind == OP_IT) {
            run_it_block(flow, place, op.value, true, state);
            run_it_block(flow, place, op.value, false, state);
            return;
        }
        if (!execute(flow, place, &op, &state)) {
            return;
        }
        place.address += op.size;
        if (!body_has_instruction(place.body, place.address) || halfword_at(place)->target ||
            halfword_at(place)->state != NULL) {
            jump(flow, place.body, place.address, &state);
            return;
        }
    }
}

static void settle(Flow *flow)
{
    for (guint taken = 0; flow->changed->len > 0 || taken < flow->doubtful->len;) {
        if (flow->changed->len > 0) {
            Place place = g_array_index(flow->changed, Place, flow->changed->len - 1);
            g_array_set_size(flow->changed, flow->changed->len - 1);
            halfword_at(place)->queued = false;
            run_block(flow, place);
        } else {
            Edge edge = g_array_index(flow->doubtful, Edge, taken++);
            take_doubtful(flow, &edge);
        }
    }
    g_array_set_size(flow->doubtful, 0);
}

static void enter_if_new(Flow *flow, Body *body)
{
    if (body->start == body->function->start && !body->halfwords->reached) {
        enter(flow, (Place){body, (uint32_t)body->start});
        settle(flow);
    }
}

/* Landing pads and the targets of computed jumps run in the function's full frame. */
static void guess_the_rest(Flow *flow, Body *body)
{
    for (Place at = {body, (uint32_t)body->start}; at.address < body->end; at.address += 2) {
        const Halfword *halfword = halfword_at(at);
        if (halfword->instruction && !halfword->reached && !halfword->padding) {
            State state = *body->deepest;
            state.guessed = true;
            state_clobber(&state, 0x1FFFU & ~(1U << REGISTER_R7));
            merge(flow, at, &state);
            settle(flow);
        }
    }
}

/* Start-up code and a task's function have no use for their return address, and may drop it. */
static void make_root(Body *body)
{
    for (Place at = {body, (uint32_t)body->start}; at.address < body->end; at.address += 2) {
        Halfword *halfword = halfword_at(at);
        if (rule_equal(halfword->rule, RULE_UNKNOWN)) {
            halfword->rule = RULE_ROOT;
        }
        if (rule_equal(halfword->call_rule, RULE_UNKNOWN)) {
            halfword->call_rule = RULE_ROOT;
        }
    }
}

void flow_find_rules(Code *code)
{
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(Place));
    g_autoptr(GArray) doubtful = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Flow flow = {code, changed, doubtful, cases};
    for (guint i = 0; i < code->bodies->len; i++) {
        if (code_body(code, i)->called || code_body(code, i)->handler) {
            enter_if_new(&flow, code_body(code, i));
        }
    }
    for (guint i = 0; i < code->bodies->len; i++) {
        if (!code_body(code, i)->jumped_to) {
            enter_if_new(&flow, code_body(code, i));
        }
    }
    for (guint i = 0; i < code->bodies->len; i++) {
        if (code_body(code, i)->deepest != NULL) {
            guess_the_rest(&flow, code_body(code, i));
        }
    }
    for (guint i = 0; i < code->bodies->len; i++) {
        enter_if_new(&flow, code_body(code, i));
    }
    for (guint i = 0; i < code->bodies->len; i++) {
        Body *body = code_body(code, i);
        if (!body->returns && !body->called_late && !body->jumped_to && body->deepest != NULL) {
            make_root(body);
        }
    }
}
