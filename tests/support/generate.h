/* Seeded Cortex-M programs of any size and shape, and profiles of them whose answers are known.
 * Addresses come from binutils, and nothing here uses fwprof's own readers or writers. */
#ifndef SUPPORT_GENERATE_H
#define SUPPORT_GENERATE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    GENERATE_RANDOM, /* mostly downward calls, with recursion and small cycles */
    GENERATE_FAN_IN, /* all call the last function */
    GENERATE_CHAIN,  /* each calls the next */
    GENERATE_RING,   /* a chain whose last calls its second: one big cycle */
    GENERATE_DENSE,  /* all but the first call each other */
} GenerateShape;

typedef struct {
    GenerateShape shape;
    guint functions;
    guint32 seed;
    bool assembly; /* no DWARF, and built in a moment at any size; otherwise compiled C */
} GenerateSpec;

/* Function number N is called step_N. */
typedef struct {
    uint32_t address;
    uint32_t size;
} GeneratedFunction;

typedef struct {
    guint caller;
    guint callee;
    uint32_t return_address;
} GeneratedCall;

typedef struct {
    char *elf;         /* under build/generated, where it is kept between runs */
    GArray *functions; /* GeneratedFunction, in address order */
    GArray *calls;     /* GeneratedCall: every call instruction */
} Generated;

Generated *generate_program(GenerateSpec spec);
void generate_free(Generated *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Generated, generate_free)

typedef struct {
    guint32 seed;
    guint samples;
    guint bucket_bytes;
    guint rate;
} GenerateRun;

/* Writes a GNU gmon.out as a C library would: one histogram over all the code, and one arc a call
 * instruction. `samples_of`, unless NULL, gains the samples that fell in each function. */
void generate_gmon(const Generated *program, GenerateRun run, const char *path, guint *samples_of);

/* The pieces of a 32-bit little-endian GNU gmon.out. */
GByteArray *generate_gmon_header(void);
void generate_gmon_histogram(GByteArray *out, uint32_t low, uint32_t high, const uint16_t *buckets,
                             uint32_t count, uint32_t rate);
void generate_gmon_arc(GByteArray *out, uint32_t from, uint32_t self, uint32_t count);
void generate_save(const GByteArray *bytes, const char *path);

#endif
