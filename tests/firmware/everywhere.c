/* Spends its time on both stacks, with and without floating-point state, in a handler, in flash,
 * in RAM and in code that the ELF knows nothing of. It dumps and exits, unless built FOREVER. */
#include "profiled.h"

#ifndef ROUNDS
#define ROUNDS 1500
#endif
#ifndef FLASH_TURNS
#define FLASH_TURNS 200
#endif

PROFILED_CLOCK;

static uint64_t process_stack[64];
static uint16_t boot_rom[4];

APART static void in_flash(void)
{
    spin(FLASH_TURNS);
    spin(3000);
}

APART __attribute__((section(".ramfunc"))) static void in_ram(void)
{
    spin(2000);
}

APART static void on_process_stack(void)
{
    spin(1500);
}

APART static void with_float_state(void)
{
#ifdef __ARM_FP
    static volatile float level = 1;
    level = level * 1.0001F;
#endif
    spin(1000);
}

static void task(void)
{
    on_process_stack();
    with_float_state();
}

/* The last write to CONTROL also drops the floating-point state. */
APART static void run_task(void)
{
    __asm__ volatile(".syntax unified\n msr psp, %0\n movs r0, #2\n msr control, r0\n isb\n"
                     "blx %1\n movs r0, #0\n msr control, r0\n isb" ::"l"(process_stack + 64),
                     "l"(task)
                     : "r0", "r1", "r2", "r3", "ip", "lr", "cc", "memory");
}

void TIMER0_IRQHandler(void)
{
    acknowledge_tick();
    spin(700);
}

int main(void)
{
    /* subs r0, #1;  bne back;  bx lr */
    ((volatile uint16_t *)boot_rom)[0] = 0x3801;
    ((volatile uint16_t *)boot_rom)[1] = 0xD1FD;
    ((volatile uint16_t *)boot_rom)[2] = 0x4770;
    void (*volatile in_rom)(uint32_t) = (void (*)(uint32_t))((uintptr_t)boot_rom | 1);
    void (*volatile far_call)(void) = in_ram;

    start_profile();
    start_tick(BOARD_CPU_HZ / 2000, LOW_PRIORITY);
#ifdef FOREVER
    for (;;) {
#else
    for (int round = 0; round < ROUNDS; round++) {
#endif
        in_flash();
        far_call();
        run_task();
        in_rom(500);
    }
    stop_tick();
    return finish_profile();
}
