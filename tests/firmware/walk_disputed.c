/* Spins under a function whose .debug_frame entry understates its frame. */
#include "walk_log.h"

__attribute__((used)) void spin(void)
{
    walk_log_start();
    for (;;) {
    }
}

__attribute__((naked, noinline)) static void misdescribed(void)
{
    __asm__("push {r4-r6, lr}\n .cfi_def_cfa_offset 8\n bl spin");
}

int main(void)
{
    misdescribed();
    return 1;
}
