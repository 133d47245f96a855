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

enum fwprof_unwind_status {
    FWPROF_UNWIND_ABSENT,    /* the firmware has no FWPROF_UNWIND_FLASH() */
    FWPROF_UNWIND_UNPATCHED, /* `fwprof patch` has not filled the table */
    FWPROF_UNWIND_STALE,     /* the table was made for other code, or is damaged */
    FWPROF_UNWIND_GOOD
};

/* Why a walk ended. All but the first mean that the stack is cut: outer frames are missing. */
enum fwprof_walk_end {
    FWPROF_WALK_WHOLE, /* at a handler, the reset handler or a task's first function */
    FWPROF_WALK_TOO_DEEP,
    FWPROF_WALK_NO_RULE,
    FWPROF_WALK_UNREADABLE
};

/* The parts of a walk's result. */
#define FWPROF_WALK_FRAMES(result) ((result) >> 2)
#define FWPROF_WALK_END(result) ((result)&3U)

#define FWPROF_UNWIND_MAGIC 0x31555746U /* "FWU1", with the format's version */

#define FWPROF_ROW_PAGE_BITS 8
#define FWPROF_OVERRIDE_PAGE_BITS 9

/* How to leave a frame. Its top is where the stack pointer was before the call. */
struct fwprof_rule {
    uint16_t size;    /* in bytes, from sp or r7 to the top, plus the flags below */
    int8_t return_at; /* negative: from the top; else in the exception frame, or one of the below */
    int8_t r7_at;     /* from the top; 0 if r7 is still the caller's */
};

#define FWPROF_RULE_FROM_R7 1U
#define FWPROF_RULE_ENDS_IN_CALL 2U /* which returns to where the next function starts */
#define FWPROF_RULE_FLAGS 3U

#define FWPROF_RETURN_IN_LR 20
#define FWPROF_RETURN_NONE 64 /* the function is a root */
#define FWPROF_RETURN_UNKNOWN (FWPROF_RETURN_NONE + FWPROF_WALK_NO_RULE)

/* An override is 16 bits: the halfword in its page where it starts, and a byte of these. */
#define FWPROF_OVERRIDE_BRIEF                                                                      \
    0x80U                          /* it holds for one instruction, not up to the next override    \
                                    */
#define FWPROF_OVERRIDE_RULE 0x7FU /* the rule's number; all ones for no override */

struct fwprof_range {
    uint32_t start;
    uint32_t end; /* 0 ends a list */
};

struct fwprof_region {
    uint32_t start; /* with the Thumb bit */
    uint32_t size;  /* 0 ends the list */
    /* For each page, the last row that starts in or before it. */
    FWPROF_POINTER(const uint16_t *last_rows, last_rows);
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
    /* A row starts at the address with these low bits. Bit 0 is set in a function's first row,
     * whose index is the function's id. */
    FWPROF_POINTER(const uint16_t *row_starts, row_starts);
    FWPROF_POINTER(const uint8_t *row_rules, row_rules);
};

typedef char fwprof_unwind_has_no_padding[sizeof(struct fwprof_unwind_header) == 36 &&
                                                  sizeof(struct fwprof_region) == 20 &&
                                                  sizeof(struct fwprof_rule) == 4
                                              ? 1
                                              : -1];

#endif
