#include "support/footprint.h"

#include "support/rig.h"

static Footprint size_of(const char *board, const char *flags)
{
    rig_build(.board = board, .sources = "three_lines.c", .flags = flags, .libc = RIG_NO_LIBC,
              .fwprof = true);
    g_autofree char *sizes = command_output("arm-none-eabi-size " RIG_DEFAULT_ELF " | tail -n 1");
    char *rest = sizes;
    long text = (long)g_ascii_strtoll(rest, &rest, 10);
    long data = (long)g_ascii_strtoll(rest, &rest, 10);
    return (Footprint){text + data, data + (long)g_ascii_strtoll(rest, NULL, 10)};
}

Footprint footprint_measure(const char *board, const char *flags)
{
    g_autofree char *all_flags = g_strconcat("-Wl,--gc-sections ", flags, NULL);
    Footprint without = size_of(board, "-Wl,--gc-sections -DFWPROF_DISABLE");
    Footprint with = size_of(board, all_flags);
    return (Footprint){with.flash - without.flash, with.ram - without.ram};
}
