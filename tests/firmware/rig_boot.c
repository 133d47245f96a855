/* Checks what the start-up code promises, across a warm reset too, and exits with 42. */
#include "semihosting.h"

#include <stdint.h>

#define AIRCR (*(volatile uint32_t *)0xE000ED0CU)
#define AIRCR_RESET 0x05FA0004U
#define SECOND_BOOT 0x600DB007U

static volatile uint32_t initialised = 7;
static volatile uint32_t cleared[4];
static volatile float factor = 1.5F;
static volatile int constructed;
__attribute__((section(".noinit"))) static volatile uint32_t kept[2];

__attribute__((constructor)) static void construct(void)
{
    constructed++;
}

__attribute__((section(".ramfunc"), noinline)) static uint32_t where_am_i(void)
{
    uint32_t pc;
    __asm__ volatile("mov %0, pc" : "=r"(pc));
    return pc;
}

static void require(int condition, const char *complaint)
{
    if (!condition) {
        semihosting_print(complaint);
        semihosting_exit(1);
    }
}

#ifdef EMPTY_HOOK
/* Pops the word that -pg pushed back into lr, and changes only ip. */
__asm__(".syntax unified\n .text\n .global __gnu_mcount_nc\n .thumb_func\n"
        "__gnu_mcount_nc:\n mov ip, lr\n push {r0}\n ldr r0, [sp, #4]\n mov lr, r0\n pop {r0}\n"
        "add sp, #4\n bx ip");
#endif

int main(void)
{
    require(initialised == 7, ".data was not copied\n");
    require(cleared[0] == 0 && cleared[3] == 0, ".bss was not cleared\n");
    require(constructed == 1, "the constructor did not run once\n");
    require(where_am_i() >= 0x20000000U, ".ramfunc is not in RAM\n");
    require(factor * factor > 2.0F, "floating point is wrong\n");
    require(kept[1] != 0, "RAM held no junk\n");
    if (kept[0] == SECOND_BOOT) {
        return 42;
    }
    semihosting_print("resetting\n");
    kept[0] = SECOND_BOOT;
    initialised = cleared[3] = 1;
    AIRCR = AIRCR_RESET;
    for (;;) {
    }
}
