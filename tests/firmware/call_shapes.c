/* Every way of calling that misleads a profiler, each made a number of times that is its own. */
#include "call_log.h"
#include "semihosting.h"

#define ICSR (*(volatile uint32_t *)0xE000ED04U)
#define ICSR_PEND_PENDSV (1U << 28)

#define FUNCTION __attribute__((noinline))
#define REPEAT(times) for (volatile unsigned round = 0; round < (times); round++)

volatile unsigned sink;

FUNCTION void leaf(unsigned rounds)
{
    REPEAT(rounds)
    {
        sink++;
    }
}

FUNCTION void jumps_to_leaf(unsigned rounds)
{
    leaf(rounds + 1);
}

FUNCTION void jumps_twice(unsigned rounds)
{
    jumps_to_leaf(rounds + 1);
}

FUNCTION UNHOOKED void jumps_unhooked(unsigned rounds)
{
    leaf(rounds + 2);
}

FUNCTION void pointed_at(unsigned rounds)
{
    leaf(rounds + 3);
}

FUNCTION void pointed_at_too(unsigned rounds)
{
    sink = rounds;
}

void (*volatile pointers[])(unsigned) = {pointed_at, pointed_at_too};

FUNCTION void jumps_by_pointer(unsigned rounds)
{
    pointers[0](rounds + 4);
}

FUNCTION __attribute__((section(".ramfunc"))) void in_ram(unsigned rounds)
{
    leaf(rounds);
    sink++;
}

/* On Armv6-M its prologue moves r8 through lr. */
FUNCTION void saves_high_registers(void)
{
    __asm__ volatile("" ::: "r4", "r5", "r6", "r7", "r8", "r9");
    sink++;
}

/* NOLINTBEGIN(misc-no-recursion) */
FUNCTION void pong(unsigned depth);

FUNCTION void ping(unsigned depth)
{
    if (depth > 0) {
        pong(depth - 1);
    }
    sink++;
}

FUNCTION void pong(unsigned depth)
{
    ping(depth);
    leaf(5);
    sink++;
}

FUNCTION void recurses(unsigned depth)
{
    if (depth > 0) {
        recurses(depth - 1);
    }
    sink++;
}
/* NOLINTEND(misc-no-recursion) */

FUNCTION void never_called(void)
{
    leaf(1);
    sink++;
}

FUNCTION void handler_work(void)
{
    sink++;
}

void PendSV_Handler(void)
{
    handler_work();
}

FUNCTION void service(void)
{
    sink += 2;
}

UNHOOKED void SVC_Handler(void)
{
    service();
}

FUNCTION __attribute__((noreturn)) void never_returns(void)
{
    call_log_print();
    semihosting_exit(0);
}

FUNCTION void ends_in_a_call(void)
{
    never_returns();
}

FUNCTION void drive(void)
{
    REPEAT(2) leaf(100);
    REPEAT(3) jumps_to_leaf(10);
    REPEAT(5) jumps_twice(10);
    REPEAT(7) jumps_unhooked(10);
    REPEAT(22) pointers[round % 2](10);
    REPEAT(13) jumps_by_pointer(10);
    REPEAT(17) in_ram(10);
    REPEAT(19) saves_high_registers();
    REPEAT(23)
    {
        ICSR = ICSR_PEND_PENDSV;
        __asm__ volatile("dsb\n isb" ::: "memory");
    }
    REPEAT(29) __asm__ volatile("svc 0" ::: "memory");
    ping(4);
    recurses(6);
    if (sink == 0) {
        never_called();
    }
    ends_in_a_call();
}

int main(void)
{
    call_log_start();
    drive();
}
