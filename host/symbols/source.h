/* Source files, and whether they still are what was compiled. */
#ifndef SYMBOLS_SOURCE_H
#define SYMBOLS_SOURCE_H

#include "model/listing.h"

/* When a file was last written, in microseconds since 1970; 0 if that is unknown. */
int64_t source_modified(const char *path);

/* Gives a digest to each source that lacks one and has not been written since the build. */
void source_record_digests(Program *program);

typedef struct {
    char **maps;      /* "FROM=TO": look in TO for the folder FROM; ends with NULL, or is NULL */
    bool trust_newer; /* where there is no digest, accept a file that is newer than the build */
} SourceSearch;

/* Reads a source, if it is still the text that was compiled. */
ListingFile *source_open(const Program *program, uint32_t index, const SourceSearch *search);

#endif
