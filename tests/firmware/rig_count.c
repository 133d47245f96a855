/* A loop of known length, with device accesses and IT blocks, under a storm of interrupts.
 * Prints the number of interrupts in hexadecimal. */
#include "semihosting.h"

#include <stdint.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010U)

#ifndef ROUNDS
#define ROUNDS 1000
#endif

#if __ARM_ARCH_ISA_THUMB == 2
#define THREE_CONDITIONAL "ite eq\n ldreq r2, [r1, #8]\n strne r3, [r1, #4]\n"
#else
#define THREE_CONDITIONAL "nop\n ldr r2, [r1, #8]\n str r3, [r1, #4]\n"
#endif

volatile uint32_t ticks;

/* 8 instructions a round, and 2 more. r0 is the rounds left, r1 SysTick, r3 its reload value. */
__attribute__((naked, noinline)) static void
known_loop(__attribute__((unused)) uint32_t rounds,
           __attribute__((unused)) volatile uint32_t *systick)
{
    __asm__(".syntax unified\n ldr r3, [r1, #4]\n"
            "1: ldr r2, [r1, #8]\n str r3, [r1, #4]\n lsls r2, r0, #31\n" THREE_CONDITIONAL
            "subs r0, #1\n bne 1b\n bx lr");
}

/* 7 instructions, and 2 more when it makes `ticks` even. */
__attribute__((naked)) void SysTick_Handler(void)
{
    __asm__(".syntax unified\n ldr r0, =ticks\n ldr r1, [r0]\n adds r1, #1\n str r1, [r0]\n"
            "lsls r1, #31\n bne 1f\n ldr r0, =0xE000E018\n ldr r0, [r0]\n 1: bx lr\n .ltorg");
}

int main(void)
{
    SYSTICK[1] = 262;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
    known_loop(ROUNDS, SYSTICK);
    __asm__ volatile("cpsid i" ::: "memory");

    static char digits[] = "00000000\n";
    for (unsigned i = 0; i < 8; i++) {
        digits[7 - i] = "0123456789abcdef"[(ticks >> (4 * i)) & 0xFU];
    }
    semihosting_print(digits);
    return 0;
}
