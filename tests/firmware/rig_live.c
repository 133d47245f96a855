/* Runs for ever, for a debugger to look at. With -DSLEEP it sleeps between ticks of 1 ms. */
#include "board.h"

#include <stdint.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010U)

volatile uint32_t ticks;
volatile uint32_t flickering[16]; /* each is all zeros or all ones */
__attribute__((section(".noinit"))) volatile uint32_t untouched;

void SysTick_Handler(void)
{
    ticks++;
}

int main(void)
{
    SYSTICK[1] = BOARD_CPU_HZ / 1000 - 1;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
    for (uint32_t i = 0;; i++) {
        flickering[i % 16] = ~flickering[i % 16];
#ifdef SLEEP
        __asm__ volatile("wfi");
#endif
    }
}
