/* Start-up code for every board, in the manner of a chip vendor's. Firmware replaces a handler,
 * or SystemInit, by defining a function of the same name. */
#include "board.h"
#include "semihosting.h"

#include <stdint.h>

#define CPACR (*(volatile uint32_t *)0xE000ED88U)
#define CPACR_FPU_FULL_ACCESS (0xFU << 20)

#define WEAK __attribute__((weak))
#define DEFAULT __attribute__((weak, alias("Default_Handler")))

enum {
    EXIT_UNHANDLED_EXCEPTION = 98,
    EXIT_HARD_FAULT = 99,
};

typedef void Function(void);

extern uint32_t link_ramfunc_load[], link_ramfunc_start[], link_ramfunc_end[];
extern uint32_t link_data_load[], link_data_start[], link_data_end[];
extern uint32_t link_bss_start[], link_bss_end[], link_stack_top[];

int main(void);
Function SystemInit, Reset_Handler, HardFault_Handler, Default_Handler;
DEFAULT Function NMI_Handler, MemManage_Handler, BusFault_Handler, UsageFault_Handler,
    SecureFault_Handler, SVC_Handler, DebugMon_Handler, PendSV_Handler, SysTick_Handler;
DEFAULT Function IRQ0_Handler, IRQ1_Handler, IRQ2_Handler, IRQ3_Handler, IRQ4_Handler, IRQ5_Handler,
    IRQ6_Handler, IRQ7_Handler, IRQ8_Handler, IRQ9_Handler, IRQ10_Handler, IRQ11_Handler,
    IRQ12_Handler, IRQ13_Handler, IRQ14_Handler, IRQ15_Handler, IRQ16_Handler, IRQ17_Handler,
    IRQ18_Handler, IRQ19_Handler, IRQ20_Handler, IRQ21_Handler, IRQ22_Handler, IRQ23_Handler,
    IRQ24_Handler, IRQ25_Handler, IRQ26_Handler, IRQ27_Handler, IRQ28_Handler, IRQ29_Handler,
    IRQ30_Handler, IRQ31_Handler;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): newlib's names */
extern Function *const __preinit_array_start[], *const __init_array_end[];
Function _fini;
void _exit(int status);

WEAK void _fini(void)
{
}

WEAK void _exit(int status)
{
    semihosting_exit(status);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* clang-format off */
__attribute__((section(".vectors"), used)) const struct {
    uint32_t *stack_top;
    Function *handlers[15 + 32];
} vector_table = {link_stack_top, {
    Reset_Handler, NMI_Handler, HardFault_Handler, MemManage_Handler, BusFault_Handler,
    UsageFault_Handler, SecureFault_Handler, 0, 0, 0,
    SVC_Handler, DebugMon_Handler, 0, PendSV_Handler, SysTick_Handler,
    IRQ0_Handler, IRQ1_Handler, IRQ2_Handler, IRQ3_Handler, IRQ4_Handler, IRQ5_Handler,
    IRQ6_Handler, IRQ7_Handler, IRQ8_Handler, IRQ9_Handler, IRQ10_Handler, IRQ11_Handler,
    IRQ12_Handler, IRQ13_Handler, IRQ14_Handler, IRQ15_Handler, IRQ16_Handler, IRQ17_Handler,
    IRQ18_Handler, IRQ19_Handler, IRQ20_Handler, IRQ21_Handler, IRQ22_Handler, IRQ23_Handler,
    IRQ24_Handler, IRQ25_Handler, IRQ26_Handler, IRQ27_Handler, IRQ28_Handler, IRQ29_Handler,
    IRQ30_Handler, IRQ31_Handler,
}};
/* clang-format on */

void Default_Handler(void)
{
    semihosting_exit(EXIT_UNHANDLED_EXCEPTION);
}

WEAK void HardFault_Handler(void)
{
    semihosting_exit(EXIT_HARD_FAULT);
}

WEAK void SystemInit(void)
{
#ifdef __ARM_FP
    CPACR |= CPACR_FPU_FULL_ACCESS;
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
}

/* Volatile here and below, or the compiler calls memcpy and memset, which may not be linked. */
static void copy(volatile uint32_t *to, const uint32_t *end, const uint32_t *from)
{
    while ((uintptr_t)to < (uintptr_t)end) {
        *to++ = *from++;
    }
}

static void clear(volatile uint32_t *to, const uint32_t *end)
{
    while ((uintptr_t)to < (uintptr_t)end) {
        *to++ = 0;
    }
}

static void call_each(Function *const *function, Function *const *end)
{
    while ((uintptr_t)function < (uintptr_t)end) {
        (*function++)();
    }
}

/* Not inlined, so that no floating-point register is saved before the FPU is on. */
__attribute__((noinline)) static void start_program(void)
{
    copy(link_ramfunc_start, link_ramfunc_end, link_ramfunc_load);
    copy(link_data_start, link_data_end, link_data_load);
    clear(link_bss_start, link_bss_end);
    __asm__ volatile("dsb\n isb" ::: "memory");
    call_each(__preinit_array_start, __init_array_end);
    semihosting_exit(main());
}

void Reset_Handler(void)
{
    SystemInit();
    start_program();
}
