/* What was profiled: functions, their code, calls and source lines, by run-time address. It comes
 * from an ELF file or from a capture. Addresses never carry the Thumb bit, and `end` is exclusive.
 */
#ifndef MODEL_PROGRAM_H
#define MODEL_PROGRAM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PROGRAM_NONE UINT32_MAX /* in place of an index */
#define PROGRAM_MACHINE_ARM 40  /* ELF's EM_ARM */
#define PROGRAM_CALL_HOOK "__gnu_mcount_nc"

/* The parts that cost time to load, so that a report asks only for those that it shows. */
typedef enum {
    PROGRAM_BASICS = 0,
    PROGRAM_CALLS = 1 << 0,   /* `calls`, and each function's `address_taken` */
    PROGRAM_LINES = 1 << 1,   /* `lines` and `sources`, and the `file` of every function */
    PROGRAM_INLINES = 1 << 2, /* `inlines` and `inline_spans`; brings PROGRAM_LINES too */
    PROGRAM_EVERYTHING = PROGRAM_CALLS | PROGRAM_LINES | PROGRAM_INLINES,
} ProgramDetails;

typedef struct {
    uint64_t start;
    uint64_t end;
    /* Where the call hook returns to, which is the `self` of this function's arcs; 0 if it has no
     * hook. Known for Thumb code only. */
    uint64_t hook_return;
    const char *symbol; /* as the ELF spells it */
    const char *name;   /* demangled, clone suffixes kept */
    const char *label;  /* `name`, with the file or address if another function has that name */
    const char *file;   /* without folders; NULL if unknown */
    bool local;
    bool veneer;        /* a linker's stub that only jumps to a distant function */
    bool profiler;      /* libfwprof's own code */
    bool address_taken; /* a pointer to it is stored somewhere */
    bool loses_caller;  /* its prologue overwrites lr before the hook reads it (Armv6-M) */
} ProgramFunction;

typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t index; /* of what owns these addresses; each array of spans says into what */
} ProgramSpan;

typedef struct {
    uint64_t start;
    uint64_t end;
    const uint8_t *bytes;
    bool writable;
} ProgramRegion;

typedef struct {
    uint64_t address;
    uint64_t size;
    const char *name;
    bool local;
} ProgramSymbol;

/* An instruction that leaves its function. Calls to the hook are left out. */
typedef struct {
    uint64_t address;
    uint32_t callee; /* seen through any veneer; PROGRAM_NONE for a pointer or unknown code */
    uint8_t size;
    bool tail; /* a jump: the callee returns to this function's caller */
} ProgramCall;

/* Holds from `address` up to the next ProgramLine. */
typedef struct {
    uint64_t address;
    uint32_t source; /* PROGRAM_NONE where no line is known */
    uint32_t line;
} ProgramLine;

typedef struct {
    const char *path;
    const char *name;   /* without folders */
    const char *digest; /* MD5, in hex, of the text that was compiled; NULL if unknown */
} ProgramSource;

/* One place where a function was inlined. */
typedef struct {
    const char *name;
    uint32_t parent;      /* the inlined copy that holds this one, earlier in `inlines`, or none */
    uint32_t call_source; /* where the call was written; may be PROGRAM_NONE */
    uint32_t call_line;
} ProgramInline;

typedef struct {
    const char *path;     /* of the ELF file, as it was given */
    int64_t built;        /* when that file was written, in microseconds since 1970 */
    const char *identity; /* see program_identity() */
    uint16_t machine;     /* ELF's e_machine */
    uint8_t word_size;    /* 4 or 8 */
    bool big_endian;
    GBytes *build_id;          /* the GNU build ID; NULL if there is none */
    bool build_id_loaded;      /* the target's memory holds it, */
    uint64_t build_id_address; /* here (the ID itself, after the note's header) */
    ProgramDetails details;    /* what has been loaded */

    /* Arrays of things with an address are sorted by it, except `symbols`. */
    GArray *functions;    /* ProgramFunction; one may lie inside another */
    GArray *spans;        /* ProgramSpan into `functions`: the innermost one; disjoint */
    GArray *regions;      /* ProgramRegion; from a capture, only the functions' code */
    GArray *literals;     /* ProgramSpan without an index: data among Arm code */
    GArray *symbols;      /* ProgramSymbol; empty from a capture */
    GArray *calls;        /* ProgramCall; for Thumb code only */
    GArray *lines;        /* ProgramLine */
    GArray *sources;      /* ProgramSource */
    GArray *inlines;      /* ProgramInline */
    GArray *inline_spans; /* ProgramSpan into `inlines`: the innermost one; disjoint */
    GArray *walked;       /* what unwind_functions() gives; empty until a command needs it */

    struct ProgramGuides *guides; /* speed up searches by address, and are built as those need */
    GStringChunk *strings;        /* with `storage`, owns every string and region above */
    GBytes *storage;
} Program;

Program *program_new(GBytes *storage);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Whether every index in the program leads somewhere. For readers of stored programs. */
bool program_is_valid(const Program *program);

/* Derives `spans` and the labels, once `functions` is filled and sorted. */
void program_index(Program *program);

static inline ProgramFunction *program_function(const Program *program, uint32_t index)
{
    return &g_array_index(program->functions, ProgramFunction, index);
}

static inline ProgramSource *program_source(const Program *program, uint32_t index)
{
    return &g_array_index(program->sources, ProgramSource, index);
}

/* The part of a function that holds `address`; or else the gap that does, with no index. */
ProgramSpan program_span_at(const Program *program, uint64_t address);

/* The index of the function whose extent holds `address`, or PROGRAM_NONE. */
uint32_t program_function_at(const Program *program, uint64_t address);

/* Any defined symbol, data too, preferring a global one; or NULL. Searches them all. */
const ProgramSymbol *program_symbol(const Program *program, const char *name);

/* The bytes loaded at `address`, or NULL unless one section holds all `size` of them. */
const uint8_t *program_bytes(const Program *program, uint64_t address, uint64_t size);

/* Copies loaded bytes, across sections that touch. False if any of them is missing. */
bool program_read(const Program *program, uint64_t address, uint64_t size, void *buffer);

/* Whether every byte of the range is loaded and cannot change while the program runs. */
bool program_is_read_only(const Program *program, uint64_t address, uint64_t size);

/* The addresses around `address` that share its source line. `index` is into `lines`, or
 * PROGRAM_NONE where no line is known. */
ProgramSpan program_line_at(const Program *program, uint64_t address);

/* `address` with its source and line, which are PROGRAM_NONE and 0 if they are unknown. */
ProgramLine program_place(const Program *program, uint64_t address);

/* The call instruction that `address` is part of, or NULL. */
const ProgramCall *program_call_at(const Program *program, uint64_t address);

/* The index in `calls` of the first one at or after `address`. */
guint program_first_call(const Program *program, uint64_t address);

/* Whether any function is known to call the hook. */
bool program_has_hooks(const Program *program);

/* A digest of everything that the ELF loads, and where: equal for the same build only. */
const char *program_identity(Program *program);

/* The end of a path, after its folders. Either kind of slash counts: a build may be from Windows.
 */
const char *program_file_name(const char *path);

#endif
