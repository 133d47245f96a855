#include "support/generate.h"

#include "capture/bytes.h"
#include "support/check.h"
#include "support/command.h"

#include <string.h>

enum {
    FUNCTIONS_A_FILE = 100,
    MOST_CALLEES = 6,
    CYCLE_REACH = 8
};

static guint below(GRand *random, guint limit)
{
    return (guint)g_rand_int_range(random, 0, (gint32)limit);
}

static bool is_static(const GenerateSpec *spec, guint function)
{
    return spec->shape == GENERATE_RANDOM && function % 4 == 3;
}

static guint random_callee(const GenerateSpec *spec, guint caller, GRand *random)
{
    guint later = spec->functions - 1 - caller;
    guint choice = below(random, 20);
    guint callee = caller;
    if (choice == 0 || later == 0) {
        callee -= below(random, MIN(caller + 1, CYCLE_REACH));
    } else {
        callee += 1 + below(random, choice < 10 ? MIN(later, CYCLE_REACH) : later);
    }
    bool hidden = is_static(spec, callee) && callee / FUNCTIONS_A_FILE != caller / FUNCTIONS_A_FILE;
    return hidden ? callee - 1 : callee;
}

static void choose_callees(const GenerateSpec *spec, guint caller, GRand *random, GArray *callees)
{
    guint last = spec->functions - 1;
    guint callee = spec->shape == GENERATE_FAN_IN ? last : caller % last + 1;
    g_array_set_size(callees, 0);
    if (spec->shape == GENERATE_RANDOM) {
        for (guint left = below(random, MOST_CALLEES + 1); left > 0; left--) {
            callee = random_callee(spec, caller, random);
            g_array_append_val(callees, callee);
        }
    } else if (spec->shape == GENERATE_DENSE && caller > 0) {
        for (callee = 1; callee <= last; callee++) {
            g_array_append_val(callees, callee);
        }
    } else if (caller < last || spec->shape == GENERATE_RING) {
        g_array_append_val(callees, callee);
    }
}

static void write_c(GString *text, const GenerateSpec *spec, guint function, const GArray *callees,
                    GRand *random)
{
    for (guint i = 0; i <= callees->len; i++) {
        guint named = i < callees->len ? g_array_index(callees, guint, i) : function;
        g_string_append_printf(text, "%s __attribute__((used, noipa)) int step_%u(int);\n",
                               is_static(spec, named) ? "static" : "extern", named);
    }
    g_string_append_printf(text, "int step_%u(int input)\n{\n    int sum = input;\n", function);
    for (guint loops = 1 + below(random, 2); loops > 0; loops--) {
        g_string_append_printf(text,
                               "    for (int i = 0; i < input; i++) {\n"
                               "        sum += port[%u] * i;\n"
                               "        port[%u] = sum ^ %u;\n"
                               "    }\n",
                               below(random, 8), below(random, 8), function % 251);
    }
    for (guint i = 0; i < callees->len; i++) {
        g_string_append_printf(text, "    if (port[%u] > sum)\n        sum += step_%u(sum);\n",
                               i % 8, g_array_index(callees, guint, i));
    }
    g_string_append(text, "    return sum + 1;\n}\n");
}

static void write_assembly(GString *text, guint function, const GArray *callees)
{
    g_string_append_printf(text, "begin step_%u\n", function);
    for (guint i = 0; i < callees->len; i++) {
        g_string_append_printf(text, "bl step_%u\n", g_array_index(callees, guint, i));
    }
    g_string_append_printf(text, "finish step_%u\n", function);
}

static const char c_prelude[] = "#define port ((volatile int *)0x40000000)\n";
static const char assembly_prelude[] =
    ".syntax unified\n"
    ".macro begin name\n.global \\name\n.thumb_func\n\\name: push {r4, lr}\nadds r0, 1\n.endm\n"
    ".macro finish name\nadds r0, 2\npop {r4, pc}\n.size \\name, . - \\name\n.endm\n";

/* The text of each source file. */
static GPtrArray *write_sources(const GenerateSpec *spec)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRand) random = g_rand_new_with_seed(spec->seed);
    g_autoptr(GArray) callees = g_array_new(FALSE, FALSE, sizeof(guint));
    guint a_file = spec->assembly ? spec->functions : FUNCTIONS_A_FILE;
    for (guint first = 0; first < spec->functions; first += a_file) {
        GString *text = g_string_new(spec->assembly ? assembly_prelude : c_prelude);
        for (guint function = first; function < MIN(first + a_file, spec->functions); function++) {
            choose_callees(spec, function, random, callees);
            if (spec->assembly) {
                write_assembly(text, function, callees);
            } else {
                write_c(text, spec, function, callees, random);
            }
        }
        g_ptr_array_add(sources, g_string_free(text, FALSE));
    }
    return sources;
}

/* Lists "address size" for each function, and "caller callee address" for each call. objdump
 * gets a copy without names, because it takes minutes over 100,000 of them. */
static const char build_script[] =
    "set -e; test -f calls && exit\n"
    "ls unit* | grep '[cs]$' | xargs -n1 -P$(getconf _NPROCESSORS_ONLN) "
    "arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -O1 -fno-toplevel-reorder $1 -c\n"
    "arm-none-eabi-gcc -nostdlib -Wl,-e,step_0,-Ttext=0x08000000 unit*.o -o app.elf; rm unit*.o\n"
    "arm-none-eabi-nm -nS app.elf | awk '/ step_/ {print $1, $2}' >functions\n"
    "arm-none-eabi-objcopy -w -N 'step_*' app.elf nameless.elf\n"
    "arm-none-eabi-objdump -d --no-show-raw-insn nameless.elf | tr -d : | awk '\n"
    "  NR == FNR {sub(/^0/, \"\"); number[$1] = NR - 1; next}\n"
    "  $1 in number {caller = number[$1]}\n"
    "  $2 == \"bl\" {print caller, number[$3], $1}' functions - >calls.new; mv calls.new calls\n";

static void save_in(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        assert_true(
            g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
    }
}

/* Returns the folder, which is named after its contents so that it is never stale. */
static char *build(const GenerateSpec *spec)
{
    g_autoptr(GPtrArray) sources = write_sources(spec);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(digest, (const guchar *)build_script, -1);
    for (guint i = 0; i < sources->len; i++) {
        g_checksum_update(digest, sources->pdata[i], -1);
    }
    char *folder = g_strdup_printf("%s/generated/%u-%.12s", BUILD_ROOT, spec->functions,
                                   g_checksum_get_string(digest));
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    save_in(folder, "build.sh", build_script);
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *name = g_strdup_printf("unit%04u.%s", i, spec->assembly ? "s" : "c");
        save_in(folder, name, sources->pdata[i]);
    }
    command_do("cd '%s' && flock . sh build.sh %s", folder, spec->assembly ? "" : "-g");
    return folder;
}

static uint32_t next_number(char **cursor, guint base)
{
    return (uint32_t)g_ascii_strtoull(*cursor, cursor, base);
}

Generated *generate_program(GenerateSpec spec)
{
    g_autofree char *folder = build(&spec);
    Generated *program = g_new0(Generated, 1);
    program->elf = g_build_filename(folder, "app.elf", NULL);
    program->functions = g_array_new(FALSE, FALSE, sizeof(GeneratedFunction));
    program->calls = g_array_new(FALSE, FALSE, sizeof(GeneratedCall));

    g_autofree char *functions = command_output("cat '%s/functions'", folder);
    for (char *cursor = functions; *cursor != '\0'; cursor++) {
        GeneratedFunction function = {.address = next_number(&cursor, 16)};
        function.size = next_number(&cursor, 16);
        g_array_append_val(program->functions, function);
    }
    assert_int_equal(program->functions->len, spec.functions);

    g_autofree char *calls = command_output("cat '%s/calls'", folder);
    for (char *cursor = calls; *cursor != '\0'; cursor++) {
        GeneratedCall call = {.caller = next_number(&cursor, 10)};
        call.callee = next_number(&cursor, 10);
        call.return_address = next_number(&cursor, 16) + 4;
        g_array_append_val(program->calls, call);
    }
    return program;
}

void generate_free(Generated *program)
{
    g_free(program->elf);
    g_array_unref(program->functions);
    g_array_unref(program->calls);
    g_free(program);
}

GByteArray *generate_gmon_header(void)
{
    static const uint8_t header[20] = "gmon\1";
    return g_byte_array_append(g_byte_array_new(), header, sizeof header);
}

void generate_gmon_histogram(GByteArray *out, uint32_t low, uint32_t high, const uint16_t *buckets,
                             uint32_t count, uint32_t rate)
{
    static const uint8_t unit[16] = {'s', 'e', 'c', 'o', 'n', 'd', 's', [15] = 's'};
    bytes_append_u8(out, 0);
    bytes_append_u32(out, low);
    bytes_append_u32(out, high);
    bytes_append_u32(out, count);
    bytes_append_u32(out, rate);
    g_byte_array_append(out, unit, sizeof unit);
    for (uint32_t i = 0; i < count; i++) {
        bytes_append_u16(out, buckets[i]);
    }
}

void generate_gmon_arc(GByteArray *out, uint32_t from, uint32_t self, uint32_t count)
{
    bytes_append_u8(out, 1);
    bytes_append_u32(out, from);
    bytes_append_u32(out, self);
    bytes_append_u32(out, count);
}

void generate_save(const GByteArray *bytes, const char *path)
{
    assert_true(g_file_set_contents_full(path, (const char *)bytes->data, bytes->len,
                                         G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
}

static const GeneratedFunction *function_of(const Generated *program, guint index)
{
    return &g_array_index(program->functions, GeneratedFunction, index);
}

static void append_samples(GByteArray *out, const Generated *program, const GenerateRun *run,
                           GRand *random, guint *samples_of)
{
    guint functions = program->functions->len;
    const GeneratedFunction *last = function_of(program, functions - 1);
    uint32_t low = function_of(program, 0)->address;
    uint32_t count = (last->address + last->size - low + run->bucket_bytes - 1) / run->bucket_bytes;
    uint16_t *buckets = g_new0(uint16_t, count);
    for (guint i = 0; i < run->samples; i++) {
        /* Cubing makes a few functions hot, and the stride scatters those. */
        double heat = g_rand_double(random);
        guint index = (guint)((guint64)(heat * heat * heat * functions) * 7919 % functions);
        const GeneratedFunction *function = function_of(program, index);
        uint32_t address = function->address + below(random, function->size);
        assert_true(++buckets[(address - low) / run->bucket_bytes] != 0);
        if (samples_of != NULL) {
            samples_of[index]++;
        }
    }
    generate_gmon_histogram(out, low, low + count * run->bucket_bytes, buckets, count, run->rate);
    g_free(buckets);
}

void generate_gmon(const Generated *program, GenerateRun run, const char *path, guint *samples_of)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(run.seed);
    g_autoptr(GByteArray) out = generate_gmon_header();
    append_samples(out, program, &run, random, samples_of);
    for (guint i = 0; i < program->calls->len; i++) {
        const GeneratedCall *call = &g_array_index(program->calls, GeneratedCall, i);
        uint32_t count = 1 + below(random, 1U << below(random, 14));
        generate_gmon_arc(out, call->return_address,
                          function_of(program, call->callee)->address + 2, count);
    }
    generate_save(out, path);
}
