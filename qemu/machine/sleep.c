#include "machine/sleep.h"

#include "link/qemu_sleep.h"

static bool add_timer(Monitor *monitor)
{
    return monitor_run(monitor, "netdev_add", "'type': 'hubport', 'id': 'idle', 'hubid': 1") &&
           monitor_run(monitor, "object-add",
                       "'qom-type': 'filter-buffer', 'id': 'timer', 'netdev': 'idle', "
                       "'interval': " QEMU_SLEEP_TIMER_US);
}

bool sleep_make_punctual(Monitor *monitor, const ElfFile *firmware)
{
    g_autoptr(GArray) segments = elf_file_segments(firmware);
    for (guint i = 0; i < segments->len; i++) {
        const ElfSegment *segment = &g_array_index(segments, ElfSegment, i);
        if (qemu_sleep_is_possible(segment->bytes, segment->size)) {
            return add_timer(monitor);
        }
    }
    return true;
}
