/* Arm MPS2 with AN505 (Cortex-M33) in the Secure state, as QEMU models it. */
#ifndef BOARD_H
#define BOARD_H

#define BOARD_CPU_HZ 20000000U

#define BOARD_TIMER_HZ 20000000U
#define BOARD_TIMER0_BASE 0x50000000U
#define BOARD_TIMER0_IRQ 3
#define BOARD_TIMER1_BASE 0x50001000U
#define BOARD_TIMER1_IRQ 4

#define IRQ3_Handler TIMER0_IRQHandler
#define IRQ4_Handler TIMER1_IRQHandler

#endif
