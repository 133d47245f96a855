/* The unwind table, which `fwprof patch` writes into the array `fwprof_unwind_table` and the
 * sampler reads. It is little-endian. docs/unwinding.md explains it. */
#ifndef FWPROF_UNWIND_H
#define FWPROF_UNWIND_H

#include "fwprof_layout.h"

#define FWPROF_UNWIND_SYMBOL "fwprof_unwind_table"

/* The most frames that a walk gives. */
#define FWPROF_WALK_DEPTH 64

/* No function has this id, or a greater one. */
#define FWPROF_FUNCTION_ID_LIMIT 0xFFF0U

/* Why a walk ended. All but the first mean that the stack is cut: outer frames are missing. */
#define FWPROF_WALK_WHOLE 0 /* at a handler, the reset handler or a task's first function */
#define FWPROF_WALK_TOO_DEEP 1
#define FWPROF_WALK_NO_RULE 2
#define FWPROF_WALK_UNREADABLE 3

/* The parts of a walk's result. */
#define FWPROF_WALK_FRAMES(result) ((result) >> 2)
#define FWPROF_WALK_END(result) ((result)&3U)

#define FWPROF_UNWIND_MAGIC 0x31555746U /* "FWU1", with the format's version */

#define FWPROF_RULE_AT_ENTRY 0 /* the number of the rule for a function's first instruction */

/* Flags in a rule's `size`. */
#define FWPROF_RULE_FROM_R7 1U
#define FWPROF_RULE_ENDS_IN_CALL 2U /* which returns to where the next function starts */
#define FWPROF_RULE_FLAGS 3U

/* Values of a rule's `return_at`. */
#define FWPROF_RETURN_IN_LR 20
#define FWPROF_RETURN_NONE 64 /* the function is a root */
#define FWPROF_RETURN_UNKNOWN (FWPROF_RETURN_NONE + FWPROF_WALK_NO_RULE)

/* An override is 16 bits: the halfword in its page where it starts, and a low byte of these. */
#define FWPROF_OVERRIDE_BRIEF 0x80 /* it holds for one instruction, not up to the next override */
#define FWPROF_OVERRIDE_RULE 0x7F  /* the rule's number; all ones for no override */
#define FWPROF_OVERRIDE_PAGE_BITS 9

/* For the assembly, asserted below. */
#define FWPROF_UNWIND_HEADER_SIZE 28
#define FWPROF_REGION_ROW_RULES 20
#define FWPROF_REGION_RULES 24
#define FWPROF_REGION_OVERRIDES 28
#define FWPROF_REGION_SIZE 32

#ifndef __ASSEMBLER__

enum fwprof_unwind_status {
    FWPROF_UNWIND_ABSENT,    /* the firmware has no FWPROF_UNWIND_FLASH() */
    FWPROF_UNWIND_UNPATCHED, /* `fwprof patch` has not filled the table */
    FWPROF_UNWIND_STALE,     /* the table was made for other code, or is damaged */
    FWPROF_UNWIND_GOOD
};

/* How to leave a frame. Its top is where the stack pointer was before the call. */
struct fwprof_rule {
    uint16_t size;    /* in bytes, from sp or r7 to the top, plus the flags */
    int8_t return_at; /* negative: from the top; else in the exception frame, or as above */
    int8_t r7_at;     /* from the top; 0 if r7 is still the caller's */
};

struct fwprof_range {
    uint32_t start;
    uint32_t end; /* 0 ends a list */
};

/* The walker loads the first five fields at once. */
struct fwprof_region {
    uint32_t start; /* with the Thumb bit */
    uint32_t size;  /* 0 ends the list */
    /* For each page of 2^page_bits bytes, the last row that starts in or before it. */
    FWPROF_POINTER(const uint16_t *last_rows, last_rows);
    uint32_t page_bits;
    /* All regions share the rows. Each starts at the address with these low bits. Bit 0 is set in
     * a function's first row, whose index is the function's id. */
    FWPROF_POINTER(const uint16_t *row_starts, row_starts);
    FWPROF_POINTER(const uint8_t *row_rules, row_rules);
    FWPROF_POINTER(const struct fwprof_rule *rules, rules);
    /* For each page and one more, the index in this same array of its first override. */
    FWPROF_POINTER(const uint16_t *overrides, overrides);
};

/* The table starts with this, and the regions follow it. */
struct fwprof_unwind_header {
    uint32_t magic;
    uint32_t address; /* of the table */
    uint32_t digest;  /* of the `checked` ranges, which include the rest of the table */
    FWPROF_POINTER(const struct fwprof_range *checked, checked);
    uint32_t host_digest; /* of all functions, wherever they are, and of the table from here on */
    uint32_t size;        /* in bytes */
    FWPROF_POINTER(const struct fwprof_range *ram, ram);
};

#define FWPROF_UNWIND_ASSERT(name, value)                                                          \
    typedef char fwprof_check_##name[(value) == FWPROF_##name ? 1 : -1]

FWPROF_UNWIND_ASSERT(UNWIND_HEADER_SIZE, sizeof(struct fwprof_unwind_header));
FWPROF_UNWIND_ASSERT(REGION_ROW_RULES, offsetof(struct fwprof_region, row_rules));
FWPROF_UNWIND_ASSERT(REGION_RULES, offsetof(struct fwprof_region, rules));
FWPROF_UNWIND_ASSERT(REGION_OVERRIDES, offsetof(struct fwprof_region, overrides));
FWPROF_UNWIND_ASSERT(REGION_SIZE, sizeof(struct fwprof_region));

#endif

#endif
