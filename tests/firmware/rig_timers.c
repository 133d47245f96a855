/* Exits with 0 if the clocks in board.h are right, given that an instruction takes 32 ns, and
 * if sleep ends on time. */
#include "board.h"

#include <stdint.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010U)
#define NVIC_ENABLE (*(volatile uint32_t *)0xE000E100U)

static volatile uint32_t interrupts[3];

void SysTick_Handler(void)
{
    interrupts[2]++;
}

#ifdef BOARD_TIMER_HZ
#define TIMER0 ((volatile uint32_t *)BOARD_TIMER0_BASE)
#define TIMER1 ((volatile uint32_t *)BOARD_TIMER1_BASE)

void TIMER0_IRQHandler(void)
{
    TIMER0[3] = 1;
    interrupts[0]++;
}

void TIMER1_IRQHandler(void)
{
    TIMER1[3] = 1;
    interrupts[1]++;
}

static void start_timer(volatile uint32_t *timer, unsigned irq, uint32_t hz)
{
    timer[2] = BOARD_TIMER_HZ / hz - 1;
    timer[0] = 9;
    NVIC_ENABLE = 1U << irq;
}
#endif

static void spin_100_ms(void)
{
    uint32_t rounds = 100000000 / 64;
    __asm__ volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc", "memory");
}

static void sleep_ms(uint32_t ms)
{
    for (uint32_t until = interrupts[2] + ms; interrupts[2] != until;) {
        __asm__ volatile("wfi");
    }
}

int main(void)
{
    SYSTICK[1] = BOARD_CPU_HZ / 1000 - 1;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
#ifdef BOARD_TIMER_HZ
    start_timer(TIMER0, BOARD_TIMER0_IRQ, 30);
    start_timer(TIMER1, BOARD_TIMER1_IRQ, 80);
#endif
    spin_100_ms();
    if (interrupts[2] != 100) {
        return 1;
    }
    sleep_ms(205);
#ifdef BOARD_TIMER_HZ
    return interrupts[0] != 9 || interrupts[1] != 24;
#else
    return 0;
#endif
}
