#include "capture/input.h"

#include "capture/bytes.h"
#include "capture/capture.h"
#include "capture/classic.h"
#include "capture/dump.h"
#include "model/error.h"

#include <string.h>

static bool begins_with(GBytes *bytes, const char *magic)
{
    BytesReader reader = bytes_reader_of(bytes);
    return bytes_match(&reader, magic, strlen(magic));
}

bool input_is_elf(GBytes *bytes)
{
    return begins_with(bytes, "\177ELF");
}

Profile *input_read(GBytes *bytes, Program *program, Program *elf, GError **error)
{
    if (capture_recognise(bytes)) {
        return capture_read_profile(bytes, elf != NULL ? elf : program, error);
    }
    if (dump_recognise(bytes)) {
        if (elf == NULL) {
            model_fail(error,
                       "it is a dump, which has no names; add --elf with the firmware that ran");
            return NULL;
        }
        return dump_read(bytes, elf, error);
    }
    return classic_read(bytes, program, error);
}
