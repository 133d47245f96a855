#include "unwind/code.h"

#include "model/sort.h"
#include "model/spans.h"
#include "unwind/vectors.h"

#include <string.h>

#define LONGEST_PRELUDE 256

Body *code_body_at(const Code *code, uint32_t address)
{
    guint before = sort_count_up_to(code->bodies, address);
    Body *body = before > 0 ? code_body(code, before - 1) : NULL;
    return body != NULL && body_holds(body, address) ? body : NULL;
}

uint32_t body_read(const Body *body, uint32_t address, uint32_t size)
{
    uint32_t value = 0;
    if (body_holds(body, address) && size <= body->end - address) {
        for (uint32_t i = 0; i < size; i++) {
            value |= (uint32_t)body->bytes[address - body->start + i] << 8 * i;
        }
    }
    return value;
}

Op body_decode(const Body *body, uint32_t address)
{
    uint32_t first = body_read(body, address, 2);
    bool wide = decode_is_wide(first);
    Op op = wide ? decode_wide(address, first, body_read(body, address + 2, 2))
                 : decode_narrow(address, first);
    op.size = wide ? 4 : 2;
    return op;
}

static void add_body(Code *code, ProgramSpan span, bool nameless)
{
    uint64_t size = (span.end - span.start) & ~(uint64_t)1;
    const uint8_t *bytes = program_bytes(code->program, span.start, size);
    if (bytes == NULL || size == 0 || span.start % 2 != 0 || span.end > UINT32_MAX - 4) {
        return;
    }
    Body body = {.start = span.start,
                 .end = (uint32_t)(span.start + size),
                 .function = program_function(code->program, span.index),
                 .bytes = bytes,
                 .nameless = nameless,
                 .halfwords = g_new0(Halfword, size / 2)};
    body.hook = !nameless && strcmp(body.function->symbol, PROGRAM_CALL_HOOK) == 0;
    g_array_append_val(code->bodies, body);
}

static void note_target(const Code *code, Body *body, const Op *op, uint32_t next)
{
    Body *other = body_holds(body, op->value) ? body : code_body_at(code, op->value);
    if (other == NULL) {
        return;
    }
    body_halfword(other, op->value)->target = true;
    if (op->value == other->start) {
        other->called |= op->kind == OP_CALL;
        other->called_late |= op->kind == OP_CALL && body->start != code->reset;
        other->jumped_to |= op->kind != OP_CALL && other != body;
        other->hook |= next == body->function->hook_return;
    }
}

static void scan_instructions(const Code *code, Body *body, uint32_t address, uint32_t end)
{
    while (address < end) {
        Op op = body_decode(body, address);
        body_halfword(body, address)->instruction = op.size <= body->end - address;
        body_halfword(body, address)->rule = RULE_UNKNOWN;
        body_halfword(body, address)->padding = op.kind == OP_NOP;
        address += op.size;
        if (op.kind == OP_BRANCH || op.kind == OP_BRANCH_IF || op.kind == OP_CALL) {
            note_target(code, body, &op, address);
        }
    }
}

static void scan(const Code *code, Body *body)
{
    for (uint32_t address = (uint32_t)body->start; address < body->end;) {
        ProgramSpan stretch = spans_at(code->program->literals, address);
        uint32_t end = ((uint32_t)MIN(stretch.end, body->end) + 1) & ~1U;
        if (stretch.index == PROGRAM_NONE) {
            scan_instructions(code, body, address, end);
            address = end;
        }
        for (; address < end; address += 2) {
            body_halfword(body, address)->data = true;
        }
    }
}

static bool has_target(const Body *body)
{
    for (uint32_t address = (uint32_t)body->start; address < body->end; address += 2) {
        if (body_halfword(body, address)->target) {
            return true;
        }
    }
    return false;
}

/* Assembly may branch to code just before its own symbol, as newlib's strcmp does. */
static void keep_used_preludes(Code *code)
{
    guint kept = 0;
    for (guint i = 0; i < code->bodies->len; i++) {
        Body *body = code_body(code, i);
        if (!body->nameless || has_target(body)) {
            *code_body(code, kept++) = *body;
        } else {
            g_free(body->halfwords);
        }
    }
    g_array_set_size(code->bodies, kept);
    for (guint i = 0; i < kept; i++) {
        if (code_body(code, i)->nameless) {
            scan(code, code_body(code, i));
        }
    }
}

Code *code_new(const Program *program)
{
    Code *code = g_new(Code, 1);
    *code = (Code){.program = program, .bodies = g_array_new(FALSE, FALSE, sizeof(Body))};
    for (guint i = 0; i < program->spans->len; i++) {
        ProgramSpan span = g_array_index(program->spans, ProgramSpan, i);
        uint64_t gap = i > 0 ? g_array_index(program->spans, ProgramSpan, i - 1).end : span.start;
        if (span.start - gap <= LONGEST_PRELUDE) {
            add_body(code, (ProgramSpan){gap, span.start, span.index}, true);
        }
        add_body(code, span, false);
    }
    vectors_find(code);
    for (guint i = 0; i < code->bodies->len; i++) {
        if (!code_body(code, i)->nameless) {
            scan(code, code_body(code, i));
        }
    }
    keep_used_preludes(code);
    return code;
}

void code_free(Code *code)
{
    for (guint i = 0; i < code->bodies->len; i++) {
        Body *body = code_body(code, i);
        for (uint32_t address = (uint32_t)body->start; address < body->end; address += 2) {
            g_free(body_halfword(body, address)->state);
        }
        g_clear_pointer(&body->waiting, g_array_unref);
        g_free(body->deepest);
        g_free(body->halfwords);
    }
    g_array_unref(code->bodies);
    g_free(code);
}
