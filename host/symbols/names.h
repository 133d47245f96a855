/* What a symbol's name says about it. */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include "model/program.h"

/* The C++ name, owned by `program`; or `symbol` itself if it is not mangled. */
const char *names_demangle(Program *program, const char *symbol);

bool names_is_veneer(const char *symbol);

/* libfwprof's functions, the call hook and their veneers. */
bool names_is_profiler(const char *symbol);

#endif
