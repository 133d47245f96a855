#include "symbols/symbols.h"

#include "model/error.h"
#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/source.h"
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
    details |= details & PROGRAM_INLINES ? PROGRAM_LINES : 0;
    ProgramDetails missing = details & ~program->details;
    if (missing & PROGRAM_CALLS) {
        thumb_find_calls(program);
    }
    if (missing & (PROGRAM_LINES | PROGRAM_INLINES)) {
        /* libdwarf opens the file anew. */
        if (source_modified(program->path) != program->built) {
            return model_fail(
                error, "%s changed while it was being used; try again once the build is done",
                program->path);
        }
        debug_info_read(program, (missing & PROGRAM_INLINES) != 0);
    }
    program->details |= missing;
    return true;
}
