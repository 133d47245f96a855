/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for realpath() */
#define _XOPEN_SOURCE 700

#include "unwind/patch.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "model/error.h"
#include "model/file.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

static bool parse_ram(char **texts, GArray *ram, GError **error)
{
    for (char **text = texts; text != NULL && *text != NULL; text++) {
        char *rest = NULL;
        uint64_t start = g_ascii_strtoull(*text, &rest, 0);
        uint64_t end = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 0) : 0;
        if (*rest != '\0' || start >= end || end > UINT32_MAX) {
            return options_fail(
                error, "--ram takes a range such as 0x20000000-0x20008000, not \"%s\"", *text);
        }
        MemoryRange range = {start, (uint32_t)end, (uint32_t)start};
        g_array_append_val(ram, range);
    }
    return true;
}

/* Unlike file_save(), it keeps the file's mode, and follows a symbolic link. */
static bool replace_file(const Program *program, GBytes *bytes, GError **error)
{
    if (g_bytes_equal(bytes, program->storage)) {
        return true;
    }
    g_autofree char *path = realpath(program->path, NULL);
    GStatBuf status;
    if (path == NULL || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return model_fail(error, "%s is not a plain file; give the ELF file's own path",
                          program->path);
    }
    return file_save(path, bytes, error) &&
           (g_chmod(path, status.st_mode) == 0 ||
            model_fail(error, "cannot restore the mode of %s: %s; set it with chmod", path,
                       g_strerror(errno)));
}

static void print_summary(const Program *program, const Patch *patch)
{
    print_note("%s: the unwind table needs %u of its %u bytes, for %u bytes of code", program->path,
               patch->size, patch->room, patch->code_size);
    if (patch->verdict.disputed > 0) {
        print_note("the code and .debug_frame disagree at %u of %u calls, first in %s; stacks "
                   "will be cut there",
                   patch->verdict.disputed, patch->verdict.compared,
                   patch->verdict.first_disputed->label);
    }
}

static bool print_details(const Patch *patch, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < patch->ram->len; i++) {
        const MemoryRange *range = &g_array_index(patch->ram, MemoryRange, i);
        g_string_append_printf(text, "readable RAM: 0x%08x-0x%08x\n", (uint32_t)range->start,
                               range->end);
    }
    g_string_append_printf(text, "agrees with .debug_frame: %u of %u calls\n",
                           patch->verdict.compared - patch->verdict.disputed,
                           patch->verdict.compared);
    for (guint i = 0; i < patch->gaps->len; i++) {
        const PatchGap *gap = &g_array_index(patch->gaps, PatchGap, i);
        g_string_append_printf(text, "no rule: %u instructions and %u calls in %s\n",
                               gap->instructions, gap->calls, gap->function->label);
    }
    return print_report(text, error);
}

bool command_patch(int argc, char **argv, GError **error)
{
    g_auto(GStrv) ranges = NULL;
    gboolean verbose = FALSE;
    const GOptionEntry entries[] = {
        {"ram", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &ranges,
         "A bank of RAM that holds stacks, instead of what the ELF implies; may be repeated",
         "START-END"},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose,
         "List the readable RAM, and the functions where stacks will be cut", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        options_new("ELF",
                    "Fills the table that FWPROF_UNWIND_FLASH() reserves. Run it after each link, "
                    "before objcopy, checksums or signing.",
                    "fwprof patch app.elf");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GArray) ram = g_array_new(FALSE, FALSE, sizeof(MemoryRange));
    if (!options_parse(context, &argc, &argv, error) || !parse_ram(ranges, ram, error)) {
        return false;
    }
    if (argc != 2) {
        return options_fail(error, "give one ELF file");
    }
    g_autoptr(Program) program = symbols_load(argv[1], PROGRAM_BASICS, error);
    g_autoptr(Patch) patch = program != NULL ? patch_new(program, ram, error) : NULL;
    if (patch == NULL || !replace_file(program, patch->file, error)) {
        return false;
    }
    print_summary(program, patch);
    return !verbose || print_details(patch, error);
}
