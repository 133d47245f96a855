/* One function's source lines and instructions, with their samples. */
#ifndef MODEL_LISTING_H
#define MODEL_LISTING_H

#include "model/program.h"

typedef enum {
    LISTING_CURRENT,
    LISTING_MISSING,
    LISTING_CHANGED, /* its digest differs from that of the compiled text */
    LISTING_NEWER,   /* there is no digest, and it was written after the build */
} ListingState;

typedef struct {
    char *path; /* where it was looked for */
    ListingState state;
    GPtrArray *lines; /* into `text`; empty unless it is current */
    char *text;
} ListingFile;

void listing_file_free(ListingFile *file);

typedef struct {
    uint32_t source; /* in the program */
    uint32_t line;
    double self;
    const ListingFile *file;
} ListingLine;

typedef struct {
    uint64_t start;
    uint64_t end;
    double self;
    char *text;
} ListingInstruction;

typedef struct {
    uint32_t function;
    GArray *lines;        /* ListingLine, by file and line, the function's own file first */
    GArray *instructions; /* ListingInstruction, by address; for Thumb code only */
} Listing;

Listing *listing_new(uint32_t function);
void listing_free(Listing *listing);

/* NULL if the file is not current, or has no such line. */
const char *listing_text(const ListingLine *line);

#endif
