/* Once the debugger sets `go`, times a semihosting call, and then halts at a BKPT in RAM. */
#include "semihosting.h"

#include <stdint.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010U)

volatile uint32_t go;
volatile uint32_t call_ticks;

void SysTick_Handler(void)
{
}

__attribute__((section(".ramfunc"), naked, noinline)) void halt_in_ram(void)
{
    __asm__("bkpt 1\n bx lr");
}

int main(void)
{
    while (!go) {
    }
    SYSTICK[1] = 0xFFFFFF;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
    while (SYSTICK[2] == 0) {
    }
    uint32_t before = SYSTICK[2];
    semihosting_print("served\n");
    call_ticks = before - SYSTICK[2];
    halt_in_ram();
    return 0;
}
