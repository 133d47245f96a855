/* qemu/probe, with real OpenOCD and real QEMU. */
#include "support/check.h"
#include "support/rig.h"

#include <signal.h>

#define SYSTICK_RELOAD 0xE000E014U
#define UNMAPPED 0x70000000U

static uint32_t symbol(const char *name)
{
    return rig_symbol("app.elf", name);
}

static uint32_t to_number(char *owned)
{
    g_autofree char *text = owned;
    char *end = NULL;
    uint32_t number = (uint32_t)g_ascii_strtoull(text, &end, 0);
    assert_true(end != text);
    return number;
}

#define tcl_number(probe, ...) to_number(rig_probe_tcl(probe, __VA_ARGS__))
#define tcl_do(probe, ...) g_free(rig_probe_tcl(probe, __VA_ARGS__))

static uint32_t read_word(const RigProbe *probe, uint32_t address)
{
    return tcl_number(probe, "read_memory %u 32 1", address);
}

static uint32_t read_register(const RigProbe *probe, const char *name)
{
    return tcl_number(probe, "dict get [get_reg -force %s] %s", name, name);
}

static void wait_for_a_tick(const RigProbe *probe)
{
    uint32_t address = symbol("ticks");
    uint32_t first = read_word(probe, address);
    for (int tries = 0; read_word(probe, address) == first; tries++) {
        assert_true(tries < 1000);
        g_usleep(5000);
    }
}

static RigProbe *start(const char *board, const char *source, const char *flags)
{
    rig_build(.board = board, .sources = source, .flags = flags);
    return rig_probe_start(.board = board);
}

static void assert_reads_leave_it_running(const RigProbe *probe, uint32_t cpu_hz)
{
    wait_for_a_tick(probe);
    uint64_t bytes_before = rig_probe_bytes_read();
    g_autofree char *seen = rig_probe_tcl(probe,
                                          "set seen {}; for {set i 0} {$i < 20} {incr i} {foreach "
                                          "word [read_memory %u 32 16] {dict set seen $word 1}};"
                                          "lsort [dict keys $seen]",
                                          symbol("flickering"));
    assert_string_equal(seen, "0x0 0xffffffff");
    assert_int_equal(rig_probe_bytes_read() - bytes_before, 20 * 16 * 4);
    assert_int_equal(read_word(probe, SYSTICK_RELOAD), cpu_hz / 1000 - 1);
    assert_int_not_equal(read_word(probe, symbol("untouched")), 0);
    assert_int_equal(rig_probe_count("halt") + rig_probe_count("reset"), 0);
    assert_int_equal(rig_probe_count("write"), rig_probe_count("write 0xe00"));
}

static void assert_holes_fault(const RigProbe *probe)
{
    assert_int_not_equal(tcl_number(probe, "catch {read_memory %u 32 1}", UNMAPPED), 0);
    /* A write is posted, so OpenOCD meets its fault at the next access. */
    tcl_do(probe, "mww %u 1; catch {mdw 0}", UNMAPPED);
    assert_int_equal(rig_probe_count("fault 0x70000000"), 2);
    wait_for_a_tick(probe);
}

static void assert_narrow_accesses_work(const RigProbe *probe)
{
    uint32_t address = symbol("untouched");
    tcl_do(probe, "mww %u 0x11223344; mwb %u 0x55; mwh %u 0x6677", address, address + 1,
           address + 2);
    assert_int_equal(read_word(probe, address), 0x66775544);
    assert_int_equal(tcl_number(probe, "read_memory %u 8 1", address + 3), 0x66);
    g_autofree char *line = g_strdup_printf("write 0x%08x 0x55", address + 1);
    assert_int_equal(rig_probe_count(line), 1);
}

static void assert_halts_and_resumes(const RigProbe *probe)
{
    tcl_do(probe, "halt");
    uint32_t ticks = read_word(probe, symbol("ticks"));
    uint32_t pc = read_register(probe, "pc");
    tcl_do(probe, "sleep 20; step");
    assert_int_not_equal(read_register(probe, "pc"), pc);
    assert_in_range(read_word(probe, symbol("ticks")), ticks, ticks + 1);
    tcl_do(probe, "resume");
    wait_for_a_tick(probe);
    assert_int_equal(rig_probe_count("halt request"), 1);
    assert_int_equal(rig_probe_count("halt step"), 1);
    assert_int_equal(rig_probe_count("resume"), 1);
}

static void assert_resets_warmly(const RigProbe *probe)
{
    uint32_t kept = read_word(probe, symbol("untouched"));
    tcl_do(probe, "reset halt");
    assert_int_equal(read_register(probe, "pc"), symbol("Reset_Handler"));
    assert_int_equal(read_register(probe, "sp"), symbol("link_stack_top"));
    assert_int_not_equal(read_word(probe, symbol("ticks")), 0);
    tcl_do(probe, "set_reg {r7 0x12345678}; step");
    assert_int_equal(read_register(probe, "r7"), 0x12345678);
    tcl_do(probe, "reset run");
    wait_for_a_tick(probe);
    assert_int_equal(read_word(probe, symbol("untouched")), kept);
    assert_int_equal(rig_probe_count("reset debugger"), 2);
}

static void every_board_can_be_read_halted_and_reset(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-probe");
    const uint32_t cpu_mhz[RIG_BOARD_COUNT] = {16, 25, 25, 25, 20};
    for (int i = 0; i < RIG_BOARD_COUNT; i++) {
        g_autoptr(RigProbe) probe = start(rig_boards[i], "rig_live.c", NULL);
        assert_reads_leave_it_running(probe, cpu_mhz[i] * 1000000);
        assert_holes_fault(probe);
        assert_narrow_accesses_work(probe);
        assert_halts_and_resumes(probe);
        assert_resets_warmly(probe);
    }
}

static void wait_for_log(const char *prefix, unsigned count)
{
    for (int tries = 0; rig_probe_count(prefix) < count; tries++) {
        assert_true(tries < 2000);
        g_usleep(5000);
    }
}

static void openocd_serves_semihosting_in_no_emulated_time(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-semihosting");
    for (int i = 0; i < RIG_BOARD_COUNT; i++) {
        g_autoptr(RigProbe) probe = start(rig_boards[i], "rig_bkpt.c", NULL);
        tcl_do(probe, "arm semihosting enable; mww %u 1", symbol("go"));
        wait_for_log("halt bkpt", 2);
        tcl_do(probe, "wait_halt");
        assert_int_equal(read_register(probe, "pc"), symbol("halt_in_ram"));
        assert_in_range(read_word(probe, symbol("call_ticks")), 1, 10);

        /* OpenOCD serves the firmware's exit by ending, which ends the probe. */
        tcl_do(probe, "resume");
        g_autofree char *printed = NULL;
        assert_true(
            g_subprocess_communicate_utf8(probe->process, NULL, NULL, &printed, NULL, NULL));
        assert_string_equal(printed, "served\n");
        assert_true(g_subprocess_get_successful(probe->process));
    }
}

static void an_early_bkpt_waits_for_the_debugger(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-early-bkpt");
    g_autoptr(RigProbe) probe = start("microbit", "rig_boot.c", NULL);
    wait_for_log("halt bkpt", 1);
    tcl_do(probe, "wait_halt; sleep 200");
    assert_int_equal(tcl_number(probe, "read_memory %u 16 1", read_register(probe, "pc")), 0xBEAB);
    assert_int_equal(rig_probe_count("resume"), 0);

    /* This time it gets past its first message, and resets itself. */
    tcl_do(probe, "arm semihosting enable; reset halt; resume");
    wait_for_log("reset firmware", 1);
}

static void breakpoints_and_fpu_registers_work(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-breakpoint");
    g_autoptr(RigProbe) probe = start("mps2-an386", "rig_live.c", NULL);
    uint32_t handler = symbol("SysTick_Handler");
    tcl_do(probe, "halt; bp %u 2; resume; wait_halt", handler);
    assert_int_equal(read_register(probe, "pc"), handler);
    assert_int_equal(read_register(probe, "xPSR") & 0x1FF, 15);
    uint32_t ticks = read_word(probe, symbol("ticks"));
    tcl_do(probe, "set_reg {d1 0x1122334455667788}; resume; wait_halt");
    assert_int_equal(read_word(probe, symbol("ticks")), ticks + 1);
    g_autofree char *d1 = rig_probe_tcl(probe, "get_reg -force d1");
    assert_string_equal(d1, "d1 0x1122334455667788");
}

static void sleeping_firmware_keeps_near_real_time(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-pace");
    g_autoptr(RigProbe) probe = start("mps2-an385", "rig_live.c", "-DSLEEP");
    g_autoptr(GTimer) timer = g_timer_new();
    uint32_t first = read_word(probe, symbol("ticks"));
    g_usleep(G_USEC_PER_SEC);
    double emulated = (read_word(probe, symbol("ticks")) - first) / 1000.0;
    /* Wide, for slow and busy hosts. */
    assert_in_range((unsigned)(100 * emulated / g_timer_elapsed(timer, NULL)), 1, 1500);
    tcl_do(probe, "halt; resume");
    wait_for_a_tick(probe);
}

static void the_adapter_serves_one_openocd_after_another(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-adapter");
    rig_build(.board = "mps2-an385", .sources = "rig_live.c");
    RigProbe *probe = rig_probe_start(.board = "mps2-an385", .adapter_only = true);
    const char *openocd = "openocd -f interface.cfg -f target.cfg -c 'tcl_port disabled; "
                          "telnet_port disabled; gdb_port disabled; init'";
    /* The first is killed in the middle of a read. */
    g_autoptr(Command) killed =
        command_run("timeout -s KILL 1 %s -c 'while 1 {read_memory 0 32 1000}'", openocd);
    assert_int_equal(killed->status, 128 + SIGKILL);
    for (int i = 0; i < 2; i++) {
        uint32_t reload = to_number(command_output("%s -c 'puts [read_memory %u 32 1]' -c shutdown",
                                                   openocd, SYSTICK_RELOAD));
        assert_int_equal(reload, 24999);
    }
    assert_int_equal(rig_probe_count("halt"), 0);
    rig_probe_stop(probe);
    assert_false(g_file_test("interface.cfg", G_FILE_TEST_EXISTS));
}

static bool is_running(const char *pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%s/cmdline", pid);
    g_autofree char *command_line = NULL;
    /* A zombie's is empty. */
    return g_file_get_contents(path, &command_line, NULL, NULL) && *command_line != '\0';
}

static void assert_ends_with_its_children(int signal_number)
{
    g_autoptr(RigProbe) probe = rig_probe_start(.board = "microbit", .gdb = true);
    const char *pid = g_subprocess_get_identifier(probe->process);
    g_autofree char *text = command_output("cat /proc/%s/task/%s/children", pid, pid);
    g_auto(GStrv) children = g_strsplit(g_strstrip(text), " ", -1);
    assert_int_equal(g_strv_length(children), 2);
    /* Each port listens, and on loopback alone. */
    command_do("test $(grep -cE ' 0100007F:(%04X|%04X) 0+:0+ 0A' /proc/net/tcp) = 2",
               probe->tcl_port, probe->gdb_port);

    g_subprocess_send_signal(probe->process, signal_number);
    assert_int_equal(g_subprocess_wait_check(probe->process, NULL, NULL), signal_number != SIGKILL);
    for (int tries = 0; is_running(children[0]) || is_running(children[1]); tries++) {
        assert_true(tries < 1000);
        g_usleep(5000);
    }
}

static void no_process_outlives_the_probe(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-signals");
    rig_build(.board = "microbit", .sources = "rig_live.c");
    assert_ends_with_its_children(SIGTERM);
    assert_ends_with_its_children(SIGINT);
    assert_ends_with_its_children(SIGKILL);
}

#define PROBE "\"$SOURCE\"/qemu/probe --adapter-only . "

static void mistakes_get_one_line(void **state G_GNUC_UNUSED)
{
    command_enter_scratch("rig-mistakes");
    rig_build(.board = "mps2-an505", .sources = "rig_live.c");
    command_do("head -c 200 app.elf > cut.elf");
    command_assert_refused(PROBE "--elf app.elf --board nonesuch", "cannot use board nonesuch");
    command_assert_refused(PROBE "--elf none.elf --board microbit", "none.elf");
    command_assert_refused(PROBE "--elf cut.elf --board microbit", "not a linked Arm ELF");
    command_assert_refused(PROBE "--elf app.elf --board mps2-an385", "has no memory for");
    g_autoptr(Command) usage = command_run(PROBE "--elf app.elf");
    assert_int_equal(usage->status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_board_can_be_read_halted_and_reset),
        cmocka_unit_test(openocd_serves_semihosting_in_no_emulated_time),
        cmocka_unit_test(an_early_bkpt_waits_for_the_debugger),
        cmocka_unit_test(breakpoints_and_fpu_registers_work),
        cmocka_unit_test(sleeping_firmware_keeps_near_real_time),
        cmocka_unit_test(the_adapter_serves_one_openocd_after_another),
        cmocka_unit_test(no_process_outlives_the_probe),
        cmocka_unit_test(mistakes_get_one_line),
    };
    return cmocka_run_group_tests_name("rig_probe", tests, NULL, NULL);
}
