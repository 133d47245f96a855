#include "unwind/vectors.h"

#define TABLE_ALIGNMENT 128
#define VECTOR_RESET 1
#define VECTOR_HARD_FAULT 3
#define SYSTEM_VECTORS 16 /* vendors keep checksums and the like in the reserved ones */
#define MOST_VECTORS 512

static uint32_t vector(const Code *code, uint64_t table, uint64_t number)
{
    uint32_t word = 0;
    uint64_t address = table + 4 * number;
    return program_read(code->program, address, sizeof word, &word) ? GUINT32_FROM_LE(word) : 0;
}

static Body *handler(const Code *code, uint64_t table, uint32_t number)
{
    uint32_t pointer = vector(code, table, number);
    Body *body = code_body_at(code, pointer - 1);
    return body != NULL && !body->nameless && body->start == pointer - 1 ? body : NULL;
}

static bool starts_like_table(const Code *code, uint64_t table)
{
    uint32_t sp = vector(code, table, 0);
    return sp != 0 && sp % 4 == 0 && handler(code, table, VECTOR_RESET) != NULL &&
           !program_is_read_only(code->program, sp - 4, 4);
}

static void read_table(Code *code, uint64_t table)
{
    code->stack_top = vector(code, table, 0);
    code->reset = vector(code, table, VECTOR_RESET) - 1;
    for (uint32_t number = VECTOR_RESET; number < MOST_VECTORS; number++) {
        Body *body = handler(code, table, number);
        if (body != NULL) {
            body->handler = true;
        } else if (number >= SYSTEM_VECTORS && vector(code, table, number) != 0) {
            return;
        }
    }
}

void vectors_find(Code *code)
{
    const GArray *regions = code->program->regions;
    for (guint i = 0; i < regions->len; i++) {
        const ProgramRegion *region = &g_array_index(regions, ProgramRegion, i);
        for (uint64_t table = region->start; table < region->end;
             table = (table / TABLE_ALIGNMENT + 1) * TABLE_ALIGNMENT) {
            /* Inside a section, ask for more proof. */
            if (starts_like_table(code, table) &&
                (table == region->start || handler(code, table, VECTOR_HARD_FAULT) != NULL)) {
                read_table(code, table);
                return;
            }
        }
    }
}
