/* Two nested interrupts and a small kernel, which the log's sampler sets off at random. main()
 * stays on the main stack, as one of the tasks. */
#include "walk_log.h"
#include "walk_work.h"

#include <fwprof.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define NVIC_ISER REGISTER(0xE000E100U)
#define NVIC_ISPR REGISTER(0xE000E200U)
#define NVIC_IPR0 REGISTER(0xE000E400U)
#define ICSR REGISTER(0xE000ED04U)
#define ICSR_PEND_SV (1U << 28)
#define SHPR3 REGISTER(0xE000ED20U)

#define TASKS 3
#define STACK_WORDS 256

struct task {
    uint32_t psp, exc_return, r4_to_r11[8], s16_to_s31[16];
};

static struct task tasks[TASKS];
static uint64_t stacks[TASKS - 1][STACK_WORDS / 2];
__attribute__((used)) struct task *walk_running = tasks;
static volatile uint32_t ticks;

__attribute__((used)) struct task *walk_next_task(void)
{
    walk_running = walk_running == &tasks[TASKS - 1] ? tasks : walk_running + 1;
    shadow_task(walk_running);
    return walk_running;
}

#ifdef __ARM_FP
#define SAVE_FPU "vstm r0, {s16-s31}\n"
#define RESTORE_FPU "vldm r1, {s16-s31}\n"
#else
#define SAVE_FPU
#define RESTORE_FPU
#endif

__attribute__((naked)) FWPROF_UNINSTRUMENTED void PendSV_Handler(void)
{
    __asm__(".syntax unified\n ldr r0, =walk_running\n ldr r0, [r0]\n mrs r2, psp\n mov r3, lr\n"
            "stm r0!, {r2-r7}\n mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
            "stm r0!, {r4-r7}\n" SAVE_FPU "bl walk_next_task\n"
            "movs r1, #24\n adds r1, r0\n ldm r1!, {r4-r7}\n" RESTORE_FPU
            "mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
            "ldm r0!, {r2-r7}\n msr psp, r2\n mov lr, r3\n bx lr\n .ltorg");
}

/* The attribute makes it realign the stack. */
__attribute__((interrupt("IRQ"))) void IRQ0_Handler(void)
{
    ticks += walk_arrays(ticks % 5 + 1);
}

void IRQ1_Handler(void)
{
    NVIC_ISPR = 1;
    ticks += walk_recursion(3) + walk_floats(2);
}

void walk_log_tick(uint32_t random)
{
    static uint32_t turn;
    if (random % 64 < 2) {
        NVIC_ISPR = 1U << random % 2;
    }
    /* The main task has the most code, so it gets the longest turn. */
    if (++turn > (walk_running == tasks ? 64U : 4U) + random % 8) {
        turn = 0;
        ICSR = ICSR_PEND_SV;
    }
}

static void task_exit(void)
{
    __builtin_trap();
}

static void shapes_task(void)
{
    for (uint32_t i = 0;; i++) {
        ticks += walk_arrays(i % 9 + 1) + walk_recursion(i % 6) + walk_in_ram(i % 4);
    }
}

static void floats_task(void)
{
    for (uint32_t i = 0;; i++) {
        ticks += walk_floats(i % 7);
    }
}

static void create(uint32_t number, void (*entry)(void), void (*exit)(void))
{
    uint32_t *frame = (uint32_t *)stacks[number - 1] + STACK_WORDS - 8;
    frame[5] = (uintptr_t)exit;
    frame[6] = (uintptr_t)entry & ~1U;
    frame[7] = 1U << 24;
    tasks[number].psp = (uintptr_t)frame;
    tasks[number].exc_return = 0xFFFFFFFDU;
}

int main(void)
{
    create(1, shapes_task, task_exit);
    create(2, floats_task, 0);
    shadow_task(tasks);
    NVIC_IPR0 = 0x8040;
    SHPR3 = 0xC0U << 16;
    NVIC_ISER = 3;
    walk_log_start();
    for (uint32_t round = 0;; round++) {
        walk_round(round);
    }
}
