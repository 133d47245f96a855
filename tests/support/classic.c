#include "support/classic.h"

#include "support/check.h"
#include "support/generate.h"
#include "support/rig.h"

#define LOW 0x8000
#define BUCKETS 512

static const struct {
    const char *name;
    uint16_t samples;
} TIMES[] = {
    {"main", 100},  {"work", 200},           {"only_child", 400},  {"shared", 800},
    {"idle", 1600}, {"helper", 50},          {"clone.part.0", 25}, {"ping", 300},
    {"pong", 500},  {"__gnu_mcount_nc", 25},
};

static const struct {
    const char *caller;
    const char *callee;
    unsigned which; /* of the caller's calls to it, from 1 */
    uint32_t count;
} CALLS[] = {
    {"main", "work", 1, 2},   {"main", "idle", 1, 1},         {"work", "only_child", 1, 4},
    {"work", "shared", 1, 1}, {"work", "shared", 2, 2},       {"idle", "shared", 1, 1},
    {"idle", "helper", 1, 5}, {"idle", "clone.part.0", 1, 6}, {"idle", "ping", 1, 1},
    {"ping", "pong", 1, 10},  {"pong", "ping", 1, 9},
};

void classic_write(const char *path, uint32_t rate)
{
    uint16_t buckets[BUCKETS] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(TIMES); i++) {
        buckets[(rig_symbol("a.out", TIMES[i].name) - LOW) / 2] = TIMES[i].samples;
    }
    g_autoptr(GByteArray) out = generate_gmon_header();
    generate_gmon_histogram(out, LOW, LOW + 2 * BUCKETS, buckets, BUCKETS, rate);
    for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++) {
        g_autofree char *call = command_output(
            "arm-none-eabi-objdump --disassemble=%s a.out | grep 'bl.*<%s>' | sed -n %up",
            CALLS[i].caller, CALLS[i].callee, CALLS[i].which);
        generate_gmon_arc(out, (uint32_t)g_ascii_strtoull(call, NULL, 16) + 4,
                          rig_symbol("a.out", CALLS[i].callee) + 4, CALLS[i].count);
    }
    generate_save(out, path);
}

void classic_enter(const char *name)
{
    command_enter_scratch(name);
    command_do("cp \"$SOURCE/tests/firmware/classic.c\" . && arm-none-eabi-gcc -mcpu=cortex-m3 "
               "-mthumb -O0 -g -pg -nostdlib -e main classic.c");
    classic_write("gmon.out", 100);
}
