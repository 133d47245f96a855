/* Secure firmware for mps2-an505 that spends a quarter of its time in Non-secure code. */
#include "profiled.h"

#define NON_SECURE_RAM 0x20000000U
#define SRAM_MPC(offset) REGISTER(0x50083000U + (offset))
#define SAU(offset) REGISTER(0xE000EDD0U + (offset))

PROFILED_CLOCK;

APART static void secure_work(void)
{
    spin(6000);
}

/* The memory's protection controller, then the SAU's region 0: RBAR, RLAR and CTRL. */
static void give_away_ram(void)
{
    SRAM_MPC(0x18) = 0;
    SRAM_MPC(0x1C) = UINT32_MAX;
    SAU(0x0C) = NON_SECURE_RAM;
    SAU(0x10) = (NON_SECURE_RAM + 0x3E0) | 1;
    SAU(0x00) = 1;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

int main(void)
{
    give_away_ram();
    /* subs r0, #1;  bne back;  bx lr */
    REGISTER(NON_SECURE_RAM) = 0xD1FD3801U;
    REGISTER(NON_SECURE_RAM + 4) = 0x4770U;
    start_profile();
    for (int round = 0; round < 2000; round++) {
        secure_work();
#if __ARM_ARCH >= 8
        __asm__ volatile("msr msp_ns, %0\n movw r0, #2000\n blxns %1" ::"l"(NON_SECURE_RAM + 0x400),
                         "l"(NON_SECURE_RAM)
                         : "r0", "lr", "cc", "memory");
#endif
    }
    return finish_profile();
}
