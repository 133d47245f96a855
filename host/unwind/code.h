/* A program's code, halfword by halfword, with the rules that have been found for it. */
#ifndef UNWIND_CODE_H
#define UNWIND_CODE_H

#include "unwind/state.h"

typedef struct {
    Rule rule;            /* for an interrupt just before this instruction */
    Rule call_rule;       /* for while its callee runs */
    bool instruction : 1; /* one starts here */
    bool data : 1;
    bool padding : 1; /* a NOP */
    bool target : 1;  /* of a branch */
    bool reached : 1; /* by the flow */
    bool call : 1;    /* `call_rule` is set */
    bool queued : 1;
    State *state; /* only where paths may meet */
} Halfword;

static inline bool halfword_may_run(const Halfword *halfword)
{
    return halfword->reached || (halfword->instruction && !halfword->padding);
}

/* A function, a stretch of one that has another inside it, or code between functions. */
typedef struct {
    uint64_t start;
    uint32_t end;
    const ProgramFunction *function;
    const uint8_t *bytes;
    Halfword *halfwords;
    bool nameless;    /* it has no symbol, and lies just before `function` */
    bool called;      /* directly */
    bool called_late; /* by any but the reset handler */
    bool handler;     /* in the vector table */
    bool jumped_to;   /* from another function */
    bool hook;        /* the -pg hook, or a veneer to it: pops a word for its caller */
    bool returns;     /* as far as is known yet */
    GArray *waiting;  /* the flow's: what goes on once it is known to return */
    State *deepest;   /* at its calls and computed jumps */
} Body;

typedef struct {
    const Program *program;
    GArray *bodies;     /* Body, by address */
    uint32_t reset;     /* the reset handler's address */
    uint32_t stack_top; /* the initial sp; 0 if no vector table was found */
} Code;

/* Finds the vector table, the instructions and the direct branches. */
Code *code_new(const Program *program);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

static inline Body *code_body(const Code *code, guint index)
{
    return &g_array_index(code->bodies, Body, index);
}

static inline bool body_holds(const Body *body, uint32_t address)
{
    return address >= body->start && address < body->end;
}

static inline Halfword *body_halfword(const Body *body, uint32_t address)
{
    return &body->halfwords[(address - body->start) / 2];
}

static inline bool body_has_instruction(const Body *body, uint32_t address)
{
    return body_holds(body, address) && address % 2 == 0 &&
           body_halfword(body, address)->instruction;
}

/* The body that holds `address`, or NULL. */
Body *code_body_at(const Code *code, uint32_t address);

/* The unsigned field of 1, 2 or 4 bytes at `address`; 0 if it is not all in the body. */
uint32_t body_read(const Body *body, uint32_t address, uint32_t size);

Op body_decode(const Body *body, uint32_t address);

#endif
