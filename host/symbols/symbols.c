#include "symbols/symbols.h"

#include "symbols/elf_file.h"
#include "symbols/thumb.h"

Program *symbols_load(const char *path, ProgramDetails details, GError **error)
{
    g_autoptr(Program) program = elf_file_read(path, error);
    if (program == NULL) {
        return NULL;
    }
    thumb_find_hooks(program);
    return symbols_add_details(program, details, error) ? g_steal_pointer(&program) : NULL;
}

bool symbols_add_details(Program *program, ProgramDetails details, GError **error)
{
    ProgramDetails missing = details & ~program->details;
    if (missing & PROGRAM_CALLS) {
        thumb_find_calls(program);
    }
    (void)error;
    program->details |= missing;
    return true;
}
