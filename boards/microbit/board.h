/* The BBC micro:bit (Cortex-M0), as QEMU models it: with a SysTick, which the real nRF51 lacks. */
#ifndef BOARD_H
#define BOARD_H

#define BOARD_CPU_HZ 16000000U

#endif
