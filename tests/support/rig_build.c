#include "support/rig.h"

#include "machine/board.h"

static const char *const gcc_libc[] = {
    [RIG_NEWLIB_NANO] = "-nostartfiles --specs=nano.specs --specs=nosys.specs",
    [RIG_NEWLIB] = "-nostartfiles --specs=nosys.specs",
    [RIG_NO_LIBC] = "-nostdlib -lgcc",
};

static const char *const clang_libc[] = {
    [RIG_NEWLIB_NANO] = "-nostdlib -lc_nano -lnosys -lgcc",
    [RIG_NEWLIB] = "-nostdlib -lc -lnosys -lgcc",
    [RIG_NO_LIBC] = "-nostdlib -lgcc",
};

static char *gcc_library_folder(const Board *board, const char *library)
{
    g_autofree char *path =
        command_output("arm-none-eabi-gcc %s -print-file-name=%s", board->flags, library);
    return g_path_get_dirname(path);
}

/* clang has no C library for these cores, so it borrows GCC's. */
static char *clang_command(const Board *board)
{
    g_autofree char *libc = gcc_library_folder(board, "libc.a");
    g_autofree char *libgcc = gcc_library_folder(board, "libgcc.a");
    return g_strdup_printf("clang --target=arm-none-eabi -fuse-ld=lld -fshort-enums -L%s -L%s "
                           "-isystem \"$(dirname \"$(arm-none-eabi-gcc "
                           "-print-file-name=libc.a)\")/../include\"",
                           libc, libgcc);
}

static void append_sources(GString *line, const char *sources)
{
    g_auto(GStrv) words = g_strsplit(sources, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *path = g_build_filename(SOURCE_ROOT, "tests", "firmware", *word, NULL);
        g_string_append(
            line, g_file_test(path, G_FILE_TEST_IS_REGULAR) ? " \"$SOURCE\"/tests/firmware/" : " ");
        g_string_append(line, *word);
    }
}

void rig_build_with(const RigBuild *build)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Board) board = board_load(build->board, &error);
    rig_assert_no_error(error);

    g_autofree char *compiler = build->clang ? clang_command(board) : g_strdup("arm-none-eabi-gcc");
    g_autoptr(GString) line = g_string_new(compiler);
    g_string_append_printf(line,
                           " %s -O2 -g -Wall -Wextra -I\"$SOURCE\"/target/include"
                           " -I\"$SOURCE\"/tests/firmware -I\"$SOURCE\"/boards"
                           " -I\"$SOURCE\"/boards/%s -T \"$SOURCE\"/boards/%s/memory.ld"
                           " -L\"$SOURCE\"/linker \"$SOURCE\"/boards/startup.c",
                           board->flags, build->board, build->board);
    append_sources(line, build->sources);
    g_string_append_printf(line, " %s", build->flags != NULL ? build->flags : "");
    if (build->fwprof) {
        g_string_append_printf(line, " -L\"$BUILD\"/lib/%s -lfwprof", board->cpu);
    }
    command_do("%s %s -o %s", line->str, (build->clang ? clang_libc : gcc_libc)[build->libc],
               build->elf != NULL ? build->elf : RIG_DEFAULT_ELF);
}
