/* Samples get the right name, on the layouts where GNU gprof gives the wrong one. */
#include "support/check.h"
#include "support/generate.h"
#include "support/reports.h"
#include "support/rig.h"

#include <string.h>

#define ARM_GCC "arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -O2 -g -nostdlib "

typedef struct {
    const char *symbol; /* NULL for an absolute address */
    uint32_t offset;
    const char *name; /* expected */
} Spot;

/* Each spot gets a different power of two of samples, so that no mix-up can cancel out. */
static json_t *check_spots(const Spot *spots, size_t count)
{
    g_autoptr(Profile) profile = profile_new();
    for (size_t i = 0; i < count; i++) {
        uint32_t base = spots[i].symbol != NULL ? rig_symbol("app.elf", spots[i].symbol) : 0;
        reports_add_samples(profile, (base & ~1U) + spots[i].offset, 1U << i);
    }
    reports_save("app.elf", profile, "profile.fwprof");
    json_t *report = reports_json("flat");
    for (size_t i = 0; i < count; i++) {
        if (!((uint64_t)reports_self(report, spots[i].name) >> i & 1)) {
            g_autofree char *text = command_output("fwprof flat");
            fail_msg("%s did not get %u samples:\n%s", spots[i].name, 1U << i, text);
        }
    }
    return report;
}

#define CHECK_SPOTS(...)                                                                           \
    check_spots((const Spot[]){__VA_ARGS__}, sizeof((const Spot[]){__VA_ARGS__}) / sizeof(Spot))

static int enter(void **state)
{
    (void)state;
    command_enter_scratch("names");
    return 0;
}

static void clones_keep_their_own_time(void **state)
{
    (void)state;
    reports_write_file(
        "a.c",
        "volatile int sink; struct pair { int a, b; };\n"
        "__attribute__((noinline)) static int pick(struct pair *p) { return p->b * sink; }\n"
        "__attribute__((noinline)) static int scale(int x, int by) { return x * by + sink; }\n"
        "static int split(int x) { if (__builtin_expect(x, 1)) return x;\n"
        "  for (int i = 0; i < sink; i++) { sink = i; sink *= 3; sink ^= 5; sink += 7;\n"
        "    sink = i; sink *= 3; sink ^= 5; sink += 7; sink -= i; } return 0; }\n"
        "int (*volatile keep)(int) = split;\n"
        "__attribute__((noinline, noclone)) static int twin(int x) { return sink + x; }\n"
        "int other(int); struct pair *volatile pairs;\n"
        "int main(void) { return pick(pairs) + scale(sink, 7) + split(sink) + split(sink) +\n"
        "  split(sink) + twin(sink) + other(sink); }\n");
    reports_write_file(
        "b.c", "extern volatile int sink;\n"
               "__attribute__((noinline, noclone)) static int twin(int x) { return sink - x; }\n"
               "int other(int x) { return twin(x) + 1; }\n");
    command_do(ARM_GCC "-e main a.c b.c -o app.elf");
    json_decref(CHECK_SPOTS({"pick.isra.0", 2, "pick.isra.0"},
                            {"scale.constprop.0", 2, "scale.constprop.0"},
                            {"split.part.0", 2, "split.part.0"}, {"split", 0, "split"}));
    g_autoptr(json_t) focused = reports_json("flat --focus scale");
    assert_non_null(reports_row(focused, "scale.constprop.0"));

    command_do(ARM_GCC "-flto -e main a.c b.c -o app.elf");
    json_decref(CHECK_SPOTS({"twin.lto_priv.0", 0, "twin.lto_priv.0"},
                            {"twin.lto_priv.1", 0, "twin.lto_priv.1"}));
}

static void link_assembly(const char *body, const char *script)
{
    g_autofree char *source = g_strconcat(
        ".syntax unified\n .thumb\n"
        ".macro function name, size\n .type \\name, %function\n \\name: .rept \\size / 2\n nop\n"
        " .endr\n .size \\name, \\size\n .endm\n",
        body, NULL);
    reports_write_file("a.s", source);
    reports_write_file("link.ld", script);
    command_do(ARM_GCC "-T link.ld a.s -o app.elf");
}

static void every_region_counts_and_gaps_have_no_name(void **state)
{
    (void)state;
    link_assembly(
        ".section .flash, \"ax\"\n function first, 8\n function first.cold, 8\n"
        ".section .late, \"ax\"\n function after_gap, 8\n"
        ".data\n function in_data, 8\n function highest, 8\n",
        "SECTIONS { .flash 0x8000000 : { *(.flash) _etext = .; . = 0x100; *(.late) }\n"
        "  _end_of_flash = .; .data 0x20000000 : { *(.data) } /DISCARD/ : { *(.text) } }\n");
    command_do("! arm-none-eabi-readelf -S app.elf | grep -F .text");
    g_autoptr(json_t) report = CHECK_SPOTS(
        {"first", 6, "first"}, {"first.cold", 0, "first.cold"}, {"after_gap", 0, "after_gap"},
        {"in_data", 2, "in_data"}, {"highest", 6, "highest"}, {"_etext", 0, "<unknown 0x08000010>"},
        {"after_gap", 8, "<unknown 0x08000108>"}, {"highest", 8, "<unknown 0x20000010>"},
        {NULL, 0x1FFF0100, "<unknown 0x1fff0100-0x1fff0180>"},
        {NULL, 0x1FFF0180, "<unknown 0x1fff0100-0x1fff0180>"},
        {NULL, PROFILE_OTHER_SECURITY_STATE, "<other security state>"});
    assert_string_equal(reports_text(reports_row(report, "<unknown 0x08000010>"), "kind"),
                        "unknown");
}

static void labels_and_aliases_take_no_time(void **state)
{
    (void)state;
    link_assembly(".text\n .global outer, at_start, inside, Default_Handler, untyped, unsized\n"
                  "at_start: .type outer, %function\n outer: nop\n loop: nop\n inside: nop\n"
                  "function nested, 4\n nop\n .size outer, . - outer\n"
                  "Default_Handler: b Default_Handler\n .size Default_Handler, 2\n"
                  ".weak HardFault_Handler, ADC_IRQHandler\n"
                  ".thumb_set HardFault_Handler, Default_Handler\n .thumb_set ADC_IRQHandler, "
                  "Default_Handler\n"
                  ".thumb_func\n unsized: nop\n again: nop\n"
                  ".section .text.more\n untyped: nop\n spin: nop\n",
                  "SECTIONS { .text 0x100 : { _stext = .; *(.text) *(.text.more) } }\n");
    json_decref(CHECK_SPOTS({"outer", 0, "outer"}, {"loop", 0, "outer"}, {"inside", 0, "outer"},
                            {"nested", 2, "nested"}, {"nested", 4, "outer"},
                            {"HardFault_Handler", 0, "Default_Handler"}, {"again", 0, "unsized"},
                            {"untyped", 0, "untyped"}, {"spin", 0, "untyped"}));

    reports_write_file("main.c", "volatile double x;\nint main(void) { return x + 1 > 2; }\n");
    rig_build(.board = "mps2-an385", .sources = "main.c");
    json_decref(CHECK_SPOTS({"NMI_Handler", 0, "Default_Handler"}, {"__adddf3", 8, "__aeabi_dadd"},
                            {"__subdf3", 0, "__aeabi_dsub"}));
}

static void a_bucket_is_shared_by_the_functions_under_it(void **state)
{
    (void)state;
    link_assembly(".text\n function short, 4\n function long, 12\n function padded, 12\n"
                  ".balign 16\n function last, 16\n",
                  "SECTIONS { .text 0x100 : { *(.text) } }\n");
    g_autoptr(GByteArray) gmon = generate_gmon_header();
    generate_gmon_histogram(gmon, 0x100, 0x140, (const uint16_t[]){40, 7, 5, 3}, 4, 100);
    generate_save(gmon, "gmon.out");
    g_autoptr(json_t) report = reports_json("flat --elf app.elf gmon.out");
    assert_near(reports_self(report, "short"), 10, 0);
    assert_near(reports_self(report, "long"), 30, 0);
    assert_near(reports_self(report, "padded"), 7, 0);
    assert_near(reports_self(report, "last"), 5, 0);
    assert_near(reports_self_where(report, "kind", "unknown"), 3, 0);
}

static void statics_of_one_name_show_their_file(void **state)
{
    (void)state;
    static const char *const FILES[] = {"uart.c", "a/util.c", "b/util.c"};
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        reports_write_file(FILES[i], "__attribute__((used)) static int init(void) { return 1; }\n");
    }
    command_do(ARM_GCC "-g0 -e 0 -Wl,-Ttext=0x100 uart.c a/util.c b/util.c -o app.elf");
    g_autoptr(json_t) report =
        CHECK_SPOTS({NULL, 0x100, "init"}, {NULL, 0x104, "init"}, {NULL, 0x108, "init"});
    assert_near(reports_self_where(report, "file", "uart.c"), 1, 0);
    g_autofree char *text = command_output("fwprof flat");
    assert_contains(text, " 1  init (uart.c)\n");
    assert_contains(text, " 2  init (util.c, 0x104)\n");
    assert_contains(text, " 4  init (util.c, 0x108)\n");
}

static void cpp_is_demangled(void **state)
{
    (void)state;
    reports_write_file(
        "a.cpp", "volatile int sink; namespace dsp { template <class T, int N> struct Fir {\n"
                 "  __attribute__((noipa)) T step(T x) const { return x * N; } };\n"
                 "__attribute__((noinline)) static int gain(int x, int by) { return x * by; } }\n"
                 "int main() { return dsp::Fir<short, 8>().step(1) + dsp::gain(sink, 3); }\n");
    command_do(ARM_GCC "-fno-exceptions -e main a.cpp -o app.elf");
    json_decref(CHECK_SPOTS(
        {"_ZNK3dsp3FirIsLi8EE4stepEs", 0, "dsp::Fir<short, 8>::step(short) const"},
        {"_ZN3dspL4gainEii.constprop.0", 0, "dsp::gain(int, int) [clone .constprop.0]"}));
    g_autoptr(json_t) report = reports_json("flat --focus dsp::gain --focus '*::step'");
    assert_null(reports_row(report, "<others>"));
}

static void names_stay_text(void **state)
{
    (void)state;
    link_assembly(".text\n function victim, 4\n", "SECTIONS { .text 0x100 : { *(.text) } }\n");
    command_do(
        "arm-none-eabi-objcopy --redefine-sym 'victim=\033[2J\"%%s\n\xff\xc2\x9b\xc3\xa9' app.elf");
    json_decref(CHECK_SPOTS({NULL, 0x100, "\033[2J\"%s\n\xef\xbf\xbd\xc2\x9b\xc3\xa9"}));
    static const char *const REPORTS[] = {"flat", "flat --by line", "graph --static", "annotate"};
    for (size_t i = 0; i < G_N_ELEMENTS(REPORTS); i++) {
        g_autofree char *text = command_output("fwprof %s", REPORTS[i]);
        assert_contains(text, "\\x1b[2J\"%s\\x0a\\xff\\xc2\\x9b\xc3\xa9");
        assert_null(strchr(text, '\033'));
    }
}

static void any_word_size_byte_order_and_machine(void **state)
{
    (void)state;
#define CLANG(target) "clang -g -O1 -c a.c --target=" target " && ld.lld a.o -o app.elf"
    static const char *const BUILDS[] = {
        CLANG("powerpc-none-elf"), CLANG("aarch64_be-none-elf"),
        CLANG("aarch64-none-elf"), CLANG("riscv32-none-elf -mno-relax"),
        CLANG("i386-none-elf"),    (ARM_GCC "-mbig-endian a.c -o app.elf"),
    };
    reports_write_file("a.c", "volatile int sink;\nvoid before(void) { sink = 1; }\n"
                              "void wanted(void) { sink = 2; }\nvoid _start(void) { sink = 3; }\n");
    for (size_t i = 0; i < G_N_ELEMENTS(BUILDS); i++) {
        command_do("%s", BUILDS[i]);
        g_autofree char *address =
            command_output("readelf -sW app.elf | awk '$8 == \"wanted\" { print $2 }'");
        g_autoptr(Profile) profile = profile_new();
        reports_add_samples(profile, g_ascii_strtoull(address, NULL, 16) & ~1U, 9);
        reports_save("app.elf", profile, "profile.fwprof");
        g_autoptr(json_t) report = reports_json("flat --by line");
        assert_near(reports_self(report, "wanted"), 9, 0);
        assert_near(reports_number(reports_row(report, "wanted"), "line"), 3, 0);
    }
}

static void a_position_independent_program_on_this_machine(void **state)
{
    (void)state;
    reports_write_file("a.c", "volatile int sink;\nvoid inner(void) { sink++; }\n"
                              "void outer(void) { for (int i = 0; i < 50; i++) inner(); }\n"
                              "int main(void) { for (int i = 0; i < 3; i++) outer(); }\n");
    command_do("cc -pg -g -fPIE -pie a.c -o native && ./native");
    g_autoptr(json_t) report = reports_json("graph --elf native gmon.out");
    assert_int_equal(reports_calls(reports_arc(report, "outer", "inner")), 150);
    assert_int_equal(reports_calls(reports_arc(report, "main", "outer")), 3);
    g_autofree char *listing = command_output("fwprof annotate --elf native inner gmon.out");
    assert_contains(listing, "2  void inner(void) { sink++; }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(clones_keep_their_own_time, enter),
        cmocka_unit_test_setup(every_region_counts_and_gaps_have_no_name, enter),
        cmocka_unit_test_setup(labels_and_aliases_take_no_time, enter),
        cmocka_unit_test_setup(a_bucket_is_shared_by_the_functions_under_it, enter),
        cmocka_unit_test_setup(statics_of_one_name_show_their_file, enter),
        cmocka_unit_test_setup(cpp_is_demangled, enter),
        cmocka_unit_test_setup(names_stay_text, enter),
        cmocka_unit_test_setup(any_word_size_byte_order_and_machine, enter),
        cmocka_unit_test_setup(a_position_independent_program_on_this_machine, enter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
