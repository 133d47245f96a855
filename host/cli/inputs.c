#include "cli/inputs.h"

#include "capture/capture.h"
#include "capture/input.h"
#include "model/error.h"
#include "model/file.h"
#include "model/sum.h"
#include "symbols/source.h"
#include "symbols/symbols.h"

static void release(gpointer bytes)
{
    g_bytes_unref(bytes);
}

/* Mapping a file reads none of it, so holding them all costs nothing. */
static GPtrArray *open_files(char **paths, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(release);
    for (; *paths != NULL; paths++) {
        GBytes *bytes = file_load(*paths, "name a profile, or take one with `fwprof pull`", error);
        if (bytes == NULL) {
            return NULL;
        }
        g_ptr_array_add(files, bytes);
        if (input_is_elf(bytes)) {
            model_fail(error, "%s is an ELF file, not a profile; put --elf before it", *paths);
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}

static guint first_capture(const GPtrArray *files)
{
    guint index = 0;
    while (index < files->len && !capture_recognise(g_ptr_array_index(files, index))) {
        index++;
    }
    return index;
}

static Profile *sum_files(char **paths, GPtrArray *files, Program *program, Program *elf,
                          GError **error)
{
    g_autoptr(Sum) sum = sum_new();
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GBytes) bytes = g_steal_pointer(&g_ptr_array_index(files, i));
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
    char *defaults[] = {INPUTS_DEFAULT, NULL};
    paths = paths[0] != NULL ? paths : defaults;
    g_autoptr(GPtrArray) files = open_files(paths, error);
    if (files == NULL) {
        return NULL;
    }
    guint capture = first_capture(files);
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
