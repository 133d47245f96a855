/* What is known of the registers and the stack at an instruction, on every path to it. */
#ifndef UNWIND_STATE_H
#define UNWIND_STATE_H

#include "fwprof_unwind.h"
#include "model/program.h"
#include "unwind/decode.h"

typedef struct fwprof_rule Rule;

#define RULE_UNKNOWN ((Rule){.return_at = FWPROF_RETURN_UNKNOWN})
#define RULE_ROOT ((Rule){.return_at = FWPROF_RETURN_NONE})
#define RULE_AT_ENTRY ((Rule){.return_at = FWPROF_RETURN_IN_LR})

static inline bool rule_equal(Rule a, Rule b)
{
    return a.size == b.size && a.return_at == b.return_at && a.r7_at == b.r7_at;
}

typedef enum {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_STACK,     /* the frame's top plus `number` */
    VALUE_REALIGNED, /* a stack address with some bits cleared */
    VALUE_RETURN,    /* the return address */
    VALUE_CALLERS_R7,
    VALUE_IN_TABLE,    /* `number` plus an index */
    VALUE_TABLE_ENTRY, /* a word from the table at `number` */
} ValueKind;

typedef struct {
    ValueKind kind;
    uint32_t number;
} Value;

typedef struct {
    Value registers[REGISTER_COUNT];
    int32_t return_slot; /* where it is saved, from the frame's top; 0 if it is not */
    int32_t r7_slot;
    bool root;    /* nothing called the function, so it does no harm to lose track of its frame */
    bool guessed; /* no known path leads here */
} State;

/* `pushed` is how many bytes the function will pop for its caller. */
State state_at_entry(uint32_t pushed);

/* Returns whether the instruction wrote pc. Leaves branches and calls to the caller. */
bool state_apply(State *state, const Op *op, const Program *program);

/* Forgets the registers in the mask. */
void state_clobber(State *state, uint32_t registers);

/* Keeps what `other` agrees with, and returns whether that changed anything. */
bool state_join(State *state, const State *other);

/* Whether the two have different frames, so that they cannot both be true of one instruction. */
bool state_conflicts(const State *state, const State *other);

/* The bytes from sp to the frame's top: UINT32_MAX if only r7 tells, and 0 if nothing does. */
uint32_t state_depth(const State *state);

Rule state_rule(const State *state);

#endif
