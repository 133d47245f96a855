/* Reading gmon.out and mon.out in each of their forms, whole and damaged. */
#include "capture/bytes.h"
#include "capture/classic.h"
#include "support/check.h"
#include "support/figures.h"
#include "support/generate.h"
#include "support/reports.h"
#include "support/rig.h"
#include "symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

#define FUNCTION_BYTES 64
#define LOW 0x10000
#define HIGH (LOW + 3 * FUNCTION_BYTES)
#define BUCKETS 48
#define CALLS 7

typedef struct {
    const char *triple;
    size_t word;
    bool big_endian;
} Machine;

static const Machine MACHINES[] = {
    {"thumbv7m-none-eabi", 4, false},
    {"powerpc-none-elf", 4, true},
    {"x86_64-none-elf", 8, false},
    {"aarch64_be-none-elf", 8, true},
};

typedef enum {
    GNU,
    OLD_BSD,
    NEW_BSD,
    MON
} Format;

/* `second` has these samples, and `first` 10 and makes CALLS calls to it. */
typedef struct {
    Format format;
    int counter_bits;
    uint64_t samples;
    double rate;
} Form;

static const Form FORMS[] = {
    {GNU, 0, 60000, 1000},
    {OLD_BSD, 0, 60000, 100},
    {NEW_BSD, 0, 60000, 1000},
    {NEW_BSD, 8, 200, 1000},
    {NEW_BSD, -8, 100, 1000},
    {NEW_BSD, 16, 60000, 1000},
    {NEW_BSD, -16, 30000, 1000},
    {NEW_BSD, 32, 4000000000, 1000},
    {NEW_BSD, -32, 2000000000, 1000},
    {NEW_BSD, 64, 5000000000000, 1000},
    {NEW_BSD, -64, 5000000000000, 1000},
    {MON, 0, 60000, 60},
};

static void build_for(const Machine *machine)
{
    reports_write_file("a.s", ".macro f name\n.globl \\name\n.type \\name, %function\n"
                              "\\name: .space 64\n.size \\name, 64\n.endm\n"
                              "f first\nf second\nf third\n.globl etext\netext:\n");
    command_do("clang -c a.s --target=%s && ld.lld a.o -e first -Ttext=%#x -o a.out",
               machine->triple, LOW);
}

static GByteArray *make_file(const Machine *machine, const Form *form)
{
#define PUT(value, width) bytes_append_uint(out, (uint64_t)(value), width, machine->big_endian)
    GByteArray *out = g_byte_array_new();
    size_t word = form->format == MON ? 4 : machine->word;
    size_t width = form->counter_bits != 0 ? (size_t)abs(form->counter_bits) / 8 : 2;
    if (form->format == GNU) {
        g_byte_array_append(out, (const uint8_t *)"gmon", 4);
        PUT(1, 4), PUT(0, 8), PUT(0, 5);
    }
    PUT(LOW, word), PUT(HIGH, word);
    if (form->format == GNU) {
        PUT(BUCKETS, 4), PUT(form->rate, 4);
        g_byte_array_append(out, (const uint8_t *)"seconds\0\0\0\0\0\0\0\0s", 16);
    } else if (form->format == MON) {
        PUT(2, 4), PUT(LOW + FUNCTION_BYTES + 4, 4), PUT(CALLS, 4), PUT(0, 8);
    } else if (form->format == OLD_BSD) {
        PUT(2 * word + 4 + BUCKETS * width, 4);
    } else {
        PUT(2 * word + 24 + BUCKETS * width, 4), PUT(0x00051879, 4), PUT(form->rate, 4);
        PUT(form->counter_bits, 4), PUT(0, 8);
    }
    for (size_t i = 0; i < BUCKETS; i++) {
        bool negative = i == 40 && form->counter_bits < 0;
        PUT(i == 3 ? 10 : i == 20 ? form->samples : negative ? UINT64_MAX : 0, width);
    }
    if (form->format != MON) {
        PUT(1, form->format == GNU);
        PUT(LOW + 8, word), PUT(LOW + FUNCTION_BYTES + 4, word);
        PUT(CALLS, form->format == GNU ? 4 : word);
    }
    return out;
#undef PUT
}

static int enter(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("classic_files");
    return 0;
}

static void every_format_on_every_machine(void **state G_GNUC_UNUSED)
{
    for (const Machine *machine = MACHINES; machine < MACHINES + G_N_ELEMENTS(MACHINES);
         machine++) {
        build_for(machine);
        for (const Form *form = FORMS; form < FORMS + G_N_ELEMENTS(FORMS); form++) {
            g_autoptr(GByteArray) file = make_file(machine, form);
            generate_save(file, "file");
            g_autoptr(json_t) report = reports_json("graph --elf a.out file file");
            assert_near(reports_self(report, "first"), 20, 0);
            assert_near(reports_self(report, "second"), 2 * form->samples, 0);
            assert_near(reports_number(report, "samples"), 2 * form->samples + 20, 0);
            assert_near(reports_number(report, "samples") / reports_number(report, "seconds"),
                        form->rate, 1e-6);
            const char *caller = form->format == MON ? "<unknown caller>" : "first";
            assert_int_equal(reports_calls(reports_arc(report, caller, "second")), 2 * CALLS);
        }
    }
}

/* This holds the files above to the formats, and not just to our reading of them. */
static void gnu_gprof_reads_the_same_files(void **state G_GNUC_UNUSED)
{
    static const char *const TOOLS[] = {"arm-none-eabi-gprof", NULL, "gprof"};
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i += 2) {
        build_for(&MACHINES[i]);
        for (const Form *form = FORMS; form->counter_bits == 0; form++) {
            g_autoptr(GByteArray) file = make_file(&MACHINES[i], form);
            generate_save(file, "gmon.out");
            g_autoptr(GHashTable) figures = figures_read("%s -b", TOOLS[i]);
            assert_near(figures_get(figures, "flat second").self,
                        (double)form->samples / form->rate, 0);
            assert_int_equal(figures_get(figures, "flat second").calls, CALLS);
        }
    }
}

static void mon_sum_is_a_mon_out_while_that_can_hold_it(void **state G_GNUC_UNUSED)
{
    build_for(&MACHINES[1]);
    g_autoptr(GByteArray) file = make_file(&MACHINES[1], &(Form){MON, 0, 30000, 60});
    generate_save(file, "mon.out");
    command_do("fwprof prof -s a.out mon.out mon.out && ! grep gmon mon.sum");
    command_do("fwprof prof a.out mon.sum | grep ' 1000.00  *14  second'");
    command_do("fwprof prof -s a.out mon.sum mon.out && grep gmon mon.sum");
    command_do("fwprof prof a.out mon.sum | grep ' 1500.00  *21  second'");
}

static void other_units_are_shown_and_never_mixed(void **state G_GNUC_UNUSED)
{
    build_for(&MACHINES[0]);
    g_autoptr(GByteArray) file = make_file(&MACHINES[0], &(Form){GNU, 0, 90, 1});
    generate_save(file, "seconds");
    memcpy(file->data + 37, "misses\0\0\0\0\0\0\0\0\0m", 16);
    generate_save(file, "gmon.out");
    command_do("arm-none-eabi-gprof -bp >expected && fwprof gprof -bp | diff expected -");
    command_do("fwprof gprof -s && fwprof gprof -bp a.out gmon.sum | grep 'counts as 1 misses'");
    command_assert_refused("fwprof gprof a.out gmon.out seconds", "it counts seconds");
}

static void histograms_of_unequal_scale_are_summed_for_gnu_gprof(void **state G_GNUC_UNUSED)
{
    build_for(&MACHINES[0]);
    g_autoptr(GByteArray) file = make_file(&MACHINES[0], &(Form){GNU, 0, 90, 1});
    generate_gmon_histogram(file, LOW + 32, LOW + 160, (const uint16_t[]){640, 64}, 2, 1);
    generate_save(file, "gmon.out");
    static const char *const READERS[] = {
        "fwprof gprof -b", "fwprof gprof -s && arm-none-eabi-gprof -b a.out gmon.sum"};
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        g_autoptr(GHashTable) figures = figures_read("%s", READERS[i]);
        assert_near(figures_get(figures, "flat first").self, 10 + 320, 0);
        assert_near(figures_get(figures, "flat second").self, 90 + 320 + 32, 0);
        assert_near(figures_get(figures, "flat third").self, 32, 0);
    }
}

static void runs_on_this_machine_are_summed_unless_the_programs_differ(void **state G_GNUC_UNUSED)
{
    reports_write_file("a.c", "volatile int sink;\nvoid leaf(void) { sink++; }\n"
                              "int main(void) { for (int i = 0; i < 9; i++) { leaf(); MORE; } }\n");
    command_do("cc -pg -DMORE='sink *= 7' a.c && ./a.out && mv gmon.out other && "
               "cc -pg -DMORE= a.c && ./a.out && mv gmon.out first && ./a.out");
    g_autoptr(GHashTable) figures = figures_read("fwprof gprof a.out first gmon.out");
    assert_int_equal(figures_get(figures, "caller main>leaf").calls, 18);
    command_assert_refused("fwprof gprof a.out first other", "from a different program");
    command_assert_refused("fwprof gprof -c", "Thumb code only");
}

static void wrong_files_get_one_line(void **state G_GNUC_UNUSED)
{
    build_for(&MACHINES[0]);
    static const struct {
        size_t machine;
        size_t form;
        guint offset; /* of a word to change, if not 0 */
        uint32_t value;
        const char *cause;
    } CASES[] = {
        {1, 0, 0, 0, "its byte order is not that of a.out"},
        {2, 0, 0, 0, "word size"},
        {0, 0, 4, 2, "version 2"},
        {0, 0, 20, 9, "no record starts with the 9 at byte 20"},
        {0, 0, 25, 0, "a histogram runs from 0x10000 to 0x0"},
        {0, 0, 29, UINT32_MAX, "cut off"},
        {0, 0, 154, 0x90000, "from a different program"},
        {0, 1, 8, UINT32_MAX - 1, "not a profile"},
        {0, 2, 8, 4, "no whole number of counters"},
        {0, 2, 20, 0x80000000, "its counters have"},
        {0, 11, 8, UINT32_MAX, "not a profile"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GByteArray) file = make_file(&MACHINES[CASES[i].machine], &FORMS[CASES[i].form]);
        bytes_store(file->data + CASES[i].offset, CASES[i].value, CASES[i].offset > 0 ? 4 : 0,
                    false);
        generate_save(file, "gmon.out");
        command_assert_refused("ulimit -t 1; fwprof gprof", CASES[i].cause);
    }
    command_assert_refused(": >empty; fwprof prof a.out empty", "empty: it is empty");
    command_assert_refused("fwprof prof a.out a.s", "a.s: it is not a profile");
}

/* A gmon.out has no length or checksum, so it is whole wherever a record ends. */
static void a_cut_within_a_record_is_refused(void **state G_GNUC_UNUSED)
{
    build_for(&MACHINES[0]);
    g_autoptr(Program) program = symbols_load("a.out", PROGRAM_BASICS, NULL);
    for (const Form *form = FORMS; form->format != MON; form++) {
        g_autoptr(GByteArray) file = make_file(&MACHINES[0], form);
        guint before_arc = file->len - (form->format == GNU ? 13 : 12);
        for (guint size = 0; size < file->len; size++) {
            g_autoptr(GBytes) part = g_bytes_new(file->data, size);
            g_autoptr(Profile) profile = classic_read(part, program, NULL);
            assert_int_equal(profile != NULL, size == before_arc);
        }
    }
}

static void damage_is_reported_on_or_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t machine = 0; machine < G_N_ELEMENTS(MACHINES); machine += 2) {
        build_for(&MACHINES[machine]);
        for (guint round = 0; round < 72; round++) {
            g_autoptr(GByteArray) file =
                make_file(&MACHINES[machine], &FORMS[round % G_N_ELEMENTS(FORMS)]);
            gint32 limit = round % 5 < 3 ? 60 : (gint32)file->len;
            memset(file->data + g_rand_int_range(random, 0, limit - 4),
                   g_rand_boolean(random) ? 0xFF : 1, (size_t)g_rand_int_range(random, 1, 5));
            generate_save(file, "gmon.out");
            g_autoptr(Command) command =
                command_run("ulimit -t 2; fwprof gprof && fwprof prof -v a.out gmon.out");
            assert_in_range(command->status, 0, 1);
        }
    }
}

/* OpenOCD's buckets are a hair over 2 bytes wide, which puts GNU gprof one instruction out. */
static void openocds_own_profile_is_exact(void **state G_GNUC_UNUSED)
{
    /* The first bucket holds two instructions, so both of those run. */
    reports_write_file("hops.s", ".syntax unified\n.macro hop name, next\n.global \\name\n"
                                 ".thumb_func\n\\name: b.n \\next\n.size \\name, 2\n.endm\n"
                                 "hop main, top\nhop top, a\nhop a, b\nhop never, never\n"
                                 "hop b, c\nhop nor, nor\nhop c, top\n");
    rig_build(.board = "mps2-an385", .sources = "hops.s");
    g_autoptr(RigProbe) probe = rig_probe_start(.board = "mps2-an385");
    g_free(rig_probe_tcl(probe, "sleep 200; profile 2 gmon.out"));
    g_autoptr(json_t) report = reports_json("flat --elf app.elf gmon.out");
    double in_b_and_c = reports_self(report, "b") + reports_self(report, "c");
    assert_true(in_b_and_c > 0);
    assert_near(reports_self(report, "never") + reports_self(report, "nor"), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_on_every_machine),
        cmocka_unit_test(gnu_gprof_reads_the_same_files),
        cmocka_unit_test(mon_sum_is_a_mon_out_while_that_can_hold_it),
        cmocka_unit_test(other_units_are_shown_and_never_mixed),
        cmocka_unit_test(histograms_of_unequal_scale_are_summed_for_gnu_gprof),
        cmocka_unit_test(runs_on_this_machine_are_summed_unless_the_programs_differ),
        cmocka_unit_test(wrong_files_get_one_line),
        cmocka_unit_test(a_cut_within_a_record_is_refused),
        cmocka_unit_test(damage_is_reported_on_or_refused),
        cmocka_unit_test(openocds_own_profile_is_exact),
    };
    return cmocka_run_group_tests(tests, enter, NULL);
}
