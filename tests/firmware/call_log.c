#include "call_log.h"

#include "semihosting.h"

#define RUNNING 0x10661066U /* the hook is called before start-up has cleared RAM */

static struct {
    uint32_t from;
    uint32_t self;
    uint32_t count;
} calls[128];
static volatile uint32_t state;

void fwprof_log_call(uint32_t from, uint32_t self);

/* The caller has pushed its own return address, which goes back into lr. r0 to r3 are kept. */
__asm__(".syntax unified\n .text\n .global __gnu_mcount_nc\n .type __gnu_mcount_nc, %function\n"
        "__gnu_mcount_nc:\n"
        "    push {r0-r3, lr}\n"
        "    ldr r0, [sp, #20]\n"
        "    mov r1, lr\n"
        "    bl fwprof_log_call\n"
        "    ldr r0, [sp, #20]\n"
        "    mov lr, r0\n"
        "    ldr r0, [sp, #16]\n"
        "    str r0, [sp, #20]\n"
        "    pop {r0-r3}\n"
        "    add sp, #4\n"
        "    pop {pc}\n"
        ".size __gnu_mcount_nc, . - __gnu_mcount_nc\n");

UNHOOKED void fwprof_log_call(uint32_t from, uint32_t self)
{
    for (unsigned i = 0; state == RUNNING && i < sizeof calls / sizeof *calls; i++) {
        if (calls[i].count == 0 || (calls[i].from == from && calls[i].self == self)) {
            calls[i].from = from;
            calls[i].self = self;
            calls[i].count++;
            return;
        }
    }
}

UNHOOKED void call_log_start(void)
{
    state = RUNNING;
}

UNHOOKED static void print_hex(uint32_t value)
{
    static char text[] = " 00000000";
    for (unsigned digit = 8; digit > 0; digit--, value /= 16) {
        text[digit] = "0123456789abcdef"[value % 16];
    }
    semihosting_print(text);
}

UNHOOKED void call_log_print(void)
{
    state = 0;
    for (unsigned i = 0; calls[i].count != 0; i++) {
        semihosting_print("\ncall");
        print_hex(calls[i].from);
        print_hex(calls[i].self);
        print_hex(calls[i].count);
    }
}
