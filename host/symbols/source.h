/* Source files, and whether they still are what was compiled. */
#ifndef SYMBOLS_SOURCE_H
#define SYMBOLS_SOURCE_H

#include "model/program.h"

/* When a file was last written, in microseconds since 1970; 0 if that is unknown. */
int64_t source_modified(const char *path);

#endif
