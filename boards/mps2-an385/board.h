/* Arm MPS2 with AN385 (Cortex-M3), as QEMU models it. */
#ifndef BOARD_H
#define BOARD_H

#define BOARD_CPU_HZ 25000000U

#define BOARD_TIMER_HZ 25000000U
#define BOARD_TIMER0_BASE 0x40000000U
#define BOARD_TIMER0_IRQ 8
#define BOARD_TIMER1_BASE 0x40001000U
#define BOARD_TIMER1_IRQ 9

#define IRQ8_Handler TIMER0_IRQHandler
#define IRQ9_Handler TIMER1_IRQHandler

#endif
