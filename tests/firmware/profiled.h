/* What the firmware in libfwprof's tests shares: its clock, a second interrupt, and a way to spend
 * time. The firmware's own interrupt is TIMER0 on every board. */
#ifndef PROFILED_H
#define PROFILED_H

#include "board.h"
#include "semihosting.h"

#include <fwprof.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define NVIC_ISER REGISTER(0xE000E100U)
#define NVIC_ICER REGISTER(0xE000E180U)
#define NVIC_IPR 0xE000E400U
#define SYST_CSR REGISTER(0xE000E010U)
#define SYST_RVR REGISTER(0xE000E014U)

#ifndef RATE
#define RATE 10000U
#endif

#ifdef USE_CMSDK
#define PROFILED_CLOCK FWPROF_CLOCK_CMSDK(TIMER1_IRQHandler, BOARD_TIMER1_BASE, BOARD_TIMER1_IRQ)
#else
#define PROFILED_CLOCK FWPROF_CLOCK_SYSTICK(SysTick_Handler)
#endif

#if defined __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

#define INLINE __attribute__((always_inline, no_instrument_function)) static inline

/* Two instructions a turn. */
INLINE void spin(uint32_t turns)
{
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(turns)::"cc");
}

/* The exit status names the line. */
#define CHECK(condition) ((condition) ? (void)0 : semihosting_exit(__LINE__ % 90 + 1))

extern struct fwprof_state fwprof_state;

INLINE uint32_t samples_taken(void)
{
    return REGISTER(&fwprof_state.counters[FWPROF_LOW(FWPROF_SAMPLES)]);
}

/* The rig's junk in RAM depends on its seed. */
INLINE void start_profile(void)
{
    __attribute__((section(".noinit"))) static volatile uint32_t junk;
    fwprof_seed(junk);
    CHECK(fwprof_start(BOARD_CPU_HZ, RATE) == 0);
}

INLINE int finish_profile(void)
{
    fwprof_stop();
    return fwprof_dump_semihosting();
}

#ifdef BOARD_TIMER0_BASE
#define TICK_IRQ BOARD_TIMER0_IRQ

INLINE void start_tick_timer(uint32_t ticks)
{
    REGISTER(BOARD_TIMER0_BASE + 8) = ticks - 1;
    REGISTER(BOARD_TIMER0_BASE) = 9;
}

INLINE void acknowledge_tick(void)
{
    REGISTER(BOARD_TIMER0_BASE + 12) = 1;
}
#else
#define TICK_IRQ 8
#define TIMER0_IRQHandler IRQ8_Handler
#define NRF_TIMER0(offset) REGISTER(0x40008000U + (offset))

/* PRESCALER, BITMODE, CC[0], SHORTS, INTENSET, TASKS_START */
INLINE void start_tick_timer(uint32_t ticks)
{
    NRF_TIMER0(0x510) = 0;
    NRF_TIMER0(0x508) = 3;
    NRF_TIMER0(0x540) = ticks;
    NRF_TIMER0(0x200) = 1;
    NRF_TIMER0(0x304) = 1U << 16;
    NRF_TIMER0(0x000) = 1;
}

INLINE void acknowledge_tick(void)
{
    NRF_TIMER0(0x140) = 0;
}
#endif

void TIMER0_IRQHandler(void);

#define LOW_PRIORITY 0xC0U

INLINE void start_tick(uint32_t ticks, uint32_t priority_byte)
{
    REGISTER(NVIC_IPR + TICK_IRQ / 4 * 4) |= priority_byte << TICK_IRQ % 4 * 8;
    NVIC_ISER = 1U << TICK_IRQ;
    start_tick_timer(ticks);
}

INLINE void stop_tick(void)
{
    NVIC_ICER = 1U << TICK_IRQ;
}

#endif
