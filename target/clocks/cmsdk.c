/* The APB timer of Arm's Cortex-M System Design Kit. */
#include "../src/runtime.h"

FWPROF_TIMER_FAMILY_(cmsdk);

struct fwprof_cmsdk_registers {
    uint32_t control;
    uint32_t count;
    uint32_t reload;
    uint32_t interrupt; /* writing 1 clears it */
};

#define TIMER ((struct fwprof_cmsdk_registers *)fwprof_sampling_clock.timer)
#define CONTROL_ENABLE 1U
#define CONTROL_INTERRUPT 8U
#define GREATEST_COUNT 0xFFFFFFFFU

#define NVIC_ISER 0xE000E100U
#define NVIC_ICER 0xE000E180U
#define NVIC_ICPR 0xE000E280U
#define NVIC_IPR 0xE000E400U

FWPROF_OUT_OF_LINE static void fwprof_write_irq_bit(uint32_t registers)
{
    uint32_t irq = fwprof_sampling_clock.priority - NVIC_IPR;
    FWPROF_REGISTER(registers + irq / 32 * 4) = 1U << irq % 32;
}

FWPROF_UNINSTRUMENTED void fwprof_cmsdk_begin(void)
{
    volatile struct fwprof_cmsdk_registers *timer = TIMER;
    timer->reload = GREATEST_COUNT;
    timer->count = 1;
    timer->interrupt = 1;
    fwprof_write_irq_bit(NVIC_ICPR);
    fwprof_write_irq_bit(NVIC_ISER);
    timer->control = CONTROL_ENABLE | CONTROL_INTERRUPT;
}

FWPROF_UNINSTRUMENTED int32_t fwprof_cmsdk_end(void)
{
    volatile struct fwprof_cmsdk_registers *timer = TIMER;
    timer->control = 0;
    timer->interrupt = 1;
    uint32_t since_due = 0U - timer->count;
    fwprof_write_irq_bit(NVIC_ICER);
    fwprof_write_irq_bit(NVIC_ICPR);
    return (int32_t)since_due;
}
