/* What QEMU does not model: the cycle counter, and the debug registers. The runtime's own code runs
 * under Unicorn, with those registers modelled after the Armv7-M manual. */
#include "support/check.h"
#include "support/reports.h"
#include "support/rig.h"

#include <fwprof_layout.h>
#include <unicorn/unicorn.h>

#define RAM 0x20000000U
#define PRIVATE_BUS 0xE0000000U
#define DWT_CTRL 0x1000U
#define DWT_CYCCNT 0x1004U
#define DWT_LAR 0x1FB0U
#define SYST_CSR 0xE010U
#define SYST_CVR 0xE018U
#define ICSR 0xED04U
#define DEMCR 0xEDFCU
#define TRCENA (1U << 24)
#define PENDSTSET (1U << 26)

enum {
    MEMORY_SIZE = 4 << 20,
    RETURN_ADDRESS = 0x100000,
    HZ = 100000000,
};

/* Nothing takes the interrupt, so all the time that passes is blocked. */
typedef struct {
    uc_engine *engine;
    bool has_systick;
    bool unlocked;
    uint32_t demcr;
    uint32_t dwt_control;
    uint32_t cycles;
    uint32_t systick_control;
    uint32_t systick_count;
} Core;

static uint64_t read_register(uc_engine *engine, uint64_t offset, unsigned size, void *data)
{
    (void)engine;
    (void)size;
    const Core *core = data;
    switch (offset) {
    case DEMCR:
        return core->demcr;
    case DWT_CTRL:
        return core->dwt_control;
    case DWT_CYCCNT:
        return core->cycles;
    case SYST_CSR:
        return core->systick_control;
    case SYST_CVR:
        return core->systick_count;
    default:
        return offset == ICSR ? PENDSTSET : 0;
    }
}

static void write_register(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                           void *data)
{
    (void)engine;
    (void)size;
    Core *core = data;
    if (offset == DEMCR) {
        core->demcr = (uint32_t)value;
    } else if (offset == DWT_LAR && (core->demcr & TRCENA)) {
        core->unlocked = value == 0xC5ACCE55;
    } else if (offset == DWT_CTRL && core->unlocked) {
        core->dwt_control = (uint32_t)value;
    } else if (offset == SYST_CSR && core->has_systick) {
        core->systick_control = (uint32_t)value;
    } else if (offset == SYST_CVR) {
        core->systick_count = 0;
    }
}

static void pass_time(Core *core, uint32_t cycles)
{
    core->cycles += (core->demcr & TRCENA) && (core->dwt_control & 1) ? cycles : 0;
    core->systick_count = (core->systick_count - cycles) & 0xFFFFFF;
}

static uint32_t call(Core *core, const char *function, uint32_t first, uint32_t second)
{
    int registers[] = {UC_ARM_REG_R0, UC_ARM_REG_R1, UC_ARM_REG_SP, UC_ARM_REG_LR};
    uint32_t values[] = {first, second, RAM + MEMORY_SIZE, RETURN_ADDRESS | 1};
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        uc_reg_write(core->engine, registers[i], &values[i]);
    }
    uint32_t entry = rig_symbol(RIG_DEFAULT_ELF, function) | 1;
    assert_int_equal(uc_emu_start(core->engine, entry, RETURN_ADDRESS, 0, 1000000), UC_ERR_OK);
    uc_reg_read(core->engine, UC_ARM_REG_R0, &first);
    return first;
}

/* fwprof_dump()'s callback is a `bx lr`, at which this takes the bytes. */
static void take_dump_part(uc_engine *engine, uint64_t address, uint32_t length, void *dump)
{
    (void)address;
    (void)length;
    uint32_t data = 0;
    uint32_t size = 0;
    uc_reg_read(engine, UC_ARM_REG_R1, &data);
    uc_reg_read(engine, UC_ARM_REG_R2, &size);
    guint before = ((GByteArray *)dump)->len;
    uc_mem_read(engine, data, g_byte_array_set_size(dump, before + size)->data + before, size);
}

static json_t *report(Core *core)
{
    const uint32_t callback = RETURN_ADDRESS + 0x1000;
    const uint8_t return_at_once[] = {0x70, 0x47};
    g_autoptr(GByteArray) dump = g_byte_array_new();
    uc_hook hook = 0;
    uc_mem_write(core->engine, callback, return_at_once, sizeof return_at_once);
    uc_hook_add(core->engine, &hook, UC_HOOK_CODE, G_GNUC_EXTENSION(void *) take_dump_part, dump,
                callback, callback);
    assert_int_equal(call(core, "fwprof_dump", callback | 1, 0), 0);
    uc_hook_del(core->engine, hook);
    assert_true(g_file_set_contents("profile.fwdump", (char *)dump->data, dump->len, NULL));
    return reports_json("flat --elf app.elf profile.fwdump");
}

static int power_on(void **state)
{
    Core *core = *state = g_new0(Core, 1);
    core->has_systick = true;
    core->cycles = UINT32_MAX - 1000;
    g_autofree char *image = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents("app.bin", &image, &size, NULL));
    assert_int_equal(uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &core->engine),
                     UC_ERR_OK);
    uc_mem_map(core->engine, 0, MEMORY_SIZE, UC_PROT_ALL);
    uc_mem_map(core->engine, RAM, MEMORY_SIZE, UC_PROT_ALL);
    uc_mmio_map(core->engine, PRIVATE_BUS, 0x10000, read_register, core, write_register, core);
    uc_mem_write(core->engine, 0, image, size);
    return 0;
}

static int power_off(void **state)
{
    uc_close(((Core *)*state)->engine);
    g_free(*state);
    return 0;
}

static void profile_for(Core *core, uint32_t cycles)
{
    assert_int_equal(call(core, "fwprof_start", HZ, 1000), 0);
    pass_time(core, cycles);
    call(core, "fwprof_stop", 0, 0);
    pass_time(core, 12345678);
}

static void cycles_count_from_a_locked_cold_boot_and_past_32_bits(void **state)
{
    for (int stretch = 0; stretch < 500; stretch++) {
        profile_for(*state, HZ / 10);
    }
    g_autoptr(json_t) flat = report(*state);
    assert_near(reports_number(flat, "cycles"), 50.0 * HZ, 0);
    assert_near(reports_number(flat, "seconds"), 50, 1e-6);
}

static void a_block_longer_than_systick_can_count_is_measured(void **state)
{
    profile_for(*state, 2 * HZ);
    g_autoptr(json_t) flat = report(*state);
    assert_near(reports_number(flat, "seconds"), 2, 1e-6);
    assert_near(reports_self_where(flat, "kind", "blocked"), 2000, 2);
}

static void cycles_that_someone_disturbed_are_not_shown(void **state)
{
    Core *core = *state;
    profile_for(core, HZ / 10);
    assert_int_equal(call(core, "fwprof_start", HZ, 1000), 0);
    core->demcr = 0;
    pass_time(core, HZ / 10);
    call(core, "fwprof_stop", 0, 0);
    g_autoptr(json_t) flat = report(core);
    assert_true(json_is_null(json_object_get(flat, "cycles")));
    assert_near(reports_number(flat, "seconds"), 0.2, 1e-6);
}

static void a_missing_timer_or_debugger_is_an_error(void **state)
{
    Core *core = *state;
    core->has_systick = false;
    assert_int_equal(call(core, "fwprof_dump_semihosting", 0, 0), FWPROF_ERROR_NO_DEBUGGER);
    assert_int_equal(call(core, "fwprof_start", HZ, 1000), FWPROF_ERROR_NO_TIMER);
}

static int build(void **state)
{
    (void)state;
    command_enter_scratch("cycles");
    rig_build(.board = "mps2-an385", .sources = "three_lines.c", .libc = RIG_NO_LIBC,
              .fwprof = true);
    command_do("arm-none-eabi-objcopy -O binary app.elf app.bin");
    return 0;
}

#define ON_A_NEW_CORE(test) cmocka_unit_test_setup_teardown(test, power_on, power_off)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_NEW_CORE(cycles_count_from_a_locked_cold_boot_and_past_32_bits),
        ON_A_NEW_CORE(a_block_longer_than_systick_can_count_is_measured),
        ON_A_NEW_CORE(cycles_that_someone_disturbed_are_not_shown),
        ON_A_NEW_CORE(a_missing_timer_or_debugger_is_an_error),
    };
    return cmocka_run_group_tests_name("cycles", tests, build, NULL);
}
