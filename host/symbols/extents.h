/* Decides which symbols are functions, what each is called and where it ends. */
#ifndef SYMBOLS_EXTENTS_H
#define SYMBOLS_EXTENTS_H

#include "model/program.h"

typedef enum {
    EXTENTS_FUNCTION,
    EXTENTS_LABEL, /* no type or size: an assembly routine, a place in one, or a linker symbol */
    EXTENTS_OBJECT,
    EXTENTS_CODE_BEGINS,
    EXTENTS_DATA_BEGINS,
} ExtentsKind;

typedef struct {
    uint64_t address;
    uint64_t size;
    uint64_t limit; /* the end of its section */
    const char *name;
    const char *file;
    ExtentsKind kind;
    bool local;
    bool weak;
} ExtentsMark;

/* Fills and indexes the program's functions, and its literals, from an array of ExtentsMark. */
void extents_derive(Program *program, GArray *marks);

#endif
