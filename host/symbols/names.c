#include "symbols/names.h"

#include <stdlib.h>
#include <string.h>

/* The C++ ABI gives this C linkage, but declares it only in a C++ header. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__(G_STRINGIFY(__USER_LABEL_PREFIX__) "__cxa_demangle");

const char *names_demangle(Program *program, const char *symbol)
{
    char *readable = strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, NULL) : NULL;
    if (readable == NULL) {
        return symbol;
    }
    const char *name = g_string_chunk_insert(program->strings, readable);
    free(readable);
    return name;
}

/* The name from where that of the veneer's destination starts, or NULL. GNU ld writes
 * __NAME_veneer, and lld __Thumbv7ABSLongThunk_NAME and the like. */
static const char *veneer_destination(const char *symbol)
{
    if (strncmp(symbol, "__", 2) != 0) {
        return NULL;
    }
    const char *thunk = strstr(symbol, "LongThunk_");
    if (thunk != NULL) {
        return thunk + strlen("LongThunk_");
    }
    return g_str_has_suffix(symbol, "_veneer") ? symbol + 2 : NULL;
}

bool names_is_veneer(const char *symbol)
{
    return veneer_destination(symbol) != NULL;
}

bool names_is_profiler(const char *symbol)
{
    const char *destination = veneer_destination(symbol);
    const char *name = destination != NULL ? destination : symbol;
    return g_str_has_prefix(name, "fwprof_") || g_str_has_prefix(name, PROGRAM_CALL_HOOK);
}
