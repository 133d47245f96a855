#include "machine/sleep.h"

#include <string.h>

/* Timers with a shorter period than this still wake the core late. */
#define TIMER_US "40"

static bool may_sleep(const ElfSegment *segment)
{
    static const uint8_t narrow_wfi[] = {0x30, 0xBF};
    static const uint8_t wide_wfi[] = {0xAF, 0xF3, 0x03, 0x80};
    for (size_t at = 0; at + sizeof narrow_wfi <= segment->size; at += 2) {
        if (memcmp(segment->bytes + at, narrow_wfi, sizeof narrow_wfi) == 0 ||
            (at + sizeof wide_wfi <= segment->size &&
             memcmp(segment->bytes + at, wide_wfi, sizeof wide_wfi) == 0)) {
            return true;
        }
    }
    return false;
}

/* A packet filter on a network with nothing in it: a periodic timer that any machine can have. */
static bool add_timer(Monitor *monitor)
{
    return monitor_run(monitor, "netdev_add", "'type': 'hubport', 'id': 'idle', 'hubid': 1") &&
           monitor_run(monitor, "object-add",
                       "'qom-type': 'filter-buffer', 'id': 'timer', 'netdev': 'idle', "
                       "'interval': " TIMER_US);
}

bool sleep_make_punctual(Monitor *monitor, const ElfFile *firmware)
{
    g_autoptr(GArray) segments = elf_file_segments(firmware);
    for (guint i = 0; i < segments->len; i++) {
        if (may_sleep(&g_array_index(segments, ElfSegment, i))) {
            return add_timer(monitor);
        }
    }
    return true;
}
