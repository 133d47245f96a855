/* SysTick, counting the processor's clock. */
#include "../src/runtime.h"

FWPROF_TIMER_FAMILY_(systick);

struct fwprof_systick_registers {
    uint32_t control;
    uint32_t reload;
    uint32_t count;
};

#define SYSTICK ((volatile struct fwprof_systick_registers *)0xE000E010U)
#define CONTROL_ENABLE 1U
#define CONTROL_INTERRUPT 2U
#define CONTROL_PROCESSOR_CLOCK 4U
#define GREATEST_COUNT 0xFFFFFFU

#define ICSR FWPROF_REGISTER(0xE000ED04U)
#define ICSR_PENDSTSET (1U << 26)
#define ICSR_PENDSTCLR (1U << 25)

FWPROF_UNINSTRUMENTED void fwprof_systick_begin(void)
{
    SYSTICK->reload = GREATEST_COUNT;
    SYSTICK->count = GREATEST_COUNT; /* any write clears it */
    SYSTICK->control = CONTROL_ENABLE | CONTROL_INTERRUPT | CONTROL_PROCESSOR_CLOCK;
    ICSR = ICSR_PENDSTSET;
}

FWPROF_UNINSTRUMENTED int32_t fwprof_systick_end(void)
{
    SYSTICK->control = CONTROL_PROCESSOR_CLOCK;
    uint32_t since_due = 0U - SYSTICK->count;
    uint32_t status = ICSR;
    ICSR = ICSR_PENDSTCLR;
    if (status & ICSR_PENDSTSET) {
        since_due &= GREATEST_COUNT;
    }
    return (int32_t)since_due;
}
