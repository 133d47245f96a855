#include "cli/inputs.h"

#include "capture/capture.h"
#include "capture/dump.h"
#include "capture/input.h"
#include "model/error.h"
#include "model/file.h"
#include "model/sum.h"
#include "symbols/source.h"
#include "symbols/symbols.h"
#include "unwind/unwind.h"

static void release(gpointer bytes)
{
    g_bytes_unref(bytes);
}

static GBytes *open_file(const char *path, GError **error)
{
    return file_load(path, "name a profile, or take one with `fwprof pull`", error);
}

/* Looks at every file, but holds only the first capture and what cannot be opened twice: looking
 * at a mapped file brings megabytes of it into memory. `capture` is the count if there is none. */
static GPtrArray *survey_files(char **paths, guint *capture, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(release);
    for (*capture = 0; *paths != NULL; paths++) {
        g_autoptr(GBytes) bytes = open_file(*paths, error);
        if (bytes == NULL) {
            return NULL;
        }
        if (input_is_elf(bytes)) {
            model_fail(error,
                       "%s is an ELF file, not a profile; put --elf before it, or name it first "
                       "for gprof and prof",
                       *paths);
            return NULL;
        }
        *capture += *capture == files->len && !capture_recognise(bytes);
        bool held = files->len == 0 || *capture == files->len ||
                    !g_file_test(*paths, G_FILE_TEST_IS_REGULAR);
        g_ptr_array_add(files, held ? g_steal_pointer(&bytes) : NULL);
    }
    return g_steal_pointer(&files);
}

void inputs_prepare_for_stacks(Program *program)
{
    if (program->walked->len == 0) {
        g_array_unref(program->walked);
        program->walked = unwind_functions(program);
    }
}

static Profile *sum_files(char **paths, GPtrArray *files, Program *program, Program *elf,
                          GError **error)
{
    g_autoptr(Sum) sum = sum_new();
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GBytes) bytes = g_steal_pointer(&g_ptr_array_index(files, i));
        if (bytes == NULL && (bytes = open_file(paths[i], error)) == NULL) {
            return NULL;
        }
        if (elf != NULL && dump_recognise(bytes)) {
            inputs_prepare_for_stacks(elf);
        }
        Profile *profile = input_read(bytes, program, elf, error);
        if (profile == NULL || !sum_add(sum, profile, error)) {
            g_prefix_error(error, "%s: ", paths[i]);
            return NULL;
        }
    }
    return sum_finish(sum);
}

Inputs *inputs_load(const char *elf_path, char **paths, ProgramDetails details, GError **error)
{
    static char *defaults[] = {INPUTS_DEFAULT, NULL};
    paths = paths[0] != NULL ? paths : defaults;
    guint capture = 0;
    g_autoptr(GPtrArray) files = survey_files(paths, &capture, error);
    if (files == NULL) {
        return NULL;
    }
    bool captured = capture < files->len;
    if (!captured && elf_path == NULL) {
        model_fail(error, "%s is %s", paths[0],
                   g_bytes_get_size(g_ptr_array_index(files, 0)) == 0
                       ? "empty; take the profile again"
                       : "not a capture; if it is a dump, a gmon.out or a mon.out, add --elf with "
                         "the program that ran");
        return NULL;
    }
    g_autoptr(Program) elf = NULL;
    if (elf_path != NULL) {
        elf = symbols_load(elf_path, captured ? PROGRAM_BASICS : details, error);
        if (elf == NULL) {
            return NULL;
        }
    }
    g_autoptr(Program) stored = NULL;
    if (captured) {
        stored = capture_read_program(g_ptr_array_index(files, capture), details, error);
        if (stored == NULL) {
            g_prefix_error(error, "%s: ", paths[capture]);
            return NULL;
        }
    }
    Profile *profile = sum_files(paths, files, captured ? stored : elf, elf, error);
    if (profile == NULL) {
        return NULL;
    }
    Inputs inputs = {captured ? g_steal_pointer(&stored) : g_steal_pointer(&elf), profile};
    return g_memdup2(&inputs, sizeof inputs);
}

void inputs_free(Inputs *inputs)
{
    program_free(inputs->program);
    profile_free(inputs->profile);
    g_free(inputs);
}

GBytes *inputs_make_capture(Program *program, const Profile *profile, GError **error)
{
    if (!symbols_add_details(program, PROGRAM_EVERYTHING, error)) {
        return NULL;
    }
    source_record_digests(program);
    return capture_write(program, profile);
}
