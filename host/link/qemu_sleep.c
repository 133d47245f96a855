#include "link/qemu_sleep.h"

#include <string.h>

bool qemu_sleep_is_possible(const uint8_t *code, size_t size)
{
    static const uint8_t narrow_wfi[] = {0x30, 0xBF};
    static const uint8_t wide_wfi[] = {0xAF, 0xF3, 0x03, 0x80};
    for (size_t at = 0; at + sizeof narrow_wfi <= size; at += 2) {
        if (memcmp(code + at, narrow_wfi, sizeof narrow_wfi) == 0 ||
            (at + sizeof wide_wfi <= size && memcmp(code + at, wide_wfi, sizeof wide_wfi) == 0)) {
            return true;
        }
    }
    return false;
}
