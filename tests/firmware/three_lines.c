/* The least that firmware does to be profiled. It is valid C++ too. */
#include <fwprof.h>

FWPROF_CLOCK_SYSTICK(SysTick_Handler);
#ifdef SETTINGS
FWPROF_SAMPLE_RAM(2048);
FWPROF_ARC_RAM(1200);
FWPROF_PRIORITY(1);
#endif

int main(void)
{
    fwprof_start(25000000, 1000);
    fwprof_stop();
    return fwprof_dump_semihosting();
}
