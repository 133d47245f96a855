#include "cli/classic.h"

#include "capture/capture.h"
#include "cli/print.h"
#include "model/error.h"
#include "model/file.h"

#include <inttypes.h>

/* Looking into a pipe would use it up. */
static bool is_capture(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return false;
    }
    g_autoptr(GBytes) bytes = file_load(path, "", NULL);
    return bytes != NULL && g_bytes_get_size(bytes) > 0 && capture_recognise(bytes);
}

static bool has_capture(char **files)
{
    while (*files != NULL && !is_capture(*files)) {
        files++;
    }
    return *files != NULL;
}

static void note_lost_calls(const Profile *profile)
{
    if (profile->dropped_calls > 0) {
        print_note("the arc table was full and lost %" PRIu64 " calls, so some counts are too low; "
                   "`fwprof flat` marks which",
                   profile->dropped_calls);
    }
}

Inputs *classic_load(char **operands, const char *default_file, bool ignore_program,
                     ProgramDetails details, GError **error)
{
    const char *program = ignore_program ? NULL : CLASSIC_PROGRAM;
    if (operands[0] != NULL && is_capture(operands[0])) {
        program = NULL;
    } else if (operands[0] != NULL) {
        program = ignore_program ? NULL : operands[0];
        operands++;
    }
    char *defaults[] = {(char *)default_file, NULL};
    char **files = operands[0] != NULL ? operands : defaults;
    if (ignore_program && !has_capture(files)) {
        model_fail(error,
                   "-K takes names from a capture, and %s is not one; name a capture, "
                   "or leave out -K",
                   files[0]);
        return NULL;
    }
    Inputs *inputs = inputs_load(program, files, details, error);
    if (inputs != NULL) {
        note_lost_calls(inputs->profile);
    }
    return inputs;
}
