/* Printing and exiting through the emulator or debugger, with no C library. */
#ifndef BOARDS_SEMIHOSTING_H
#define BOARDS_SEMIHOSTING_H

#include <stdint.h>

enum {
    SEMIHOSTING_WRITE0 = 0x04,
    SEMIHOSTING_EXIT_EXTENDED = 0x20,
    SEMIHOSTING_APPLICATION_EXIT = 0x20026,
};

/* The operation goes in r0 and its argument in r1. The host's answer replaces r0. */
static inline void semihosting_call(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static inline void semihosting_print(const char *text)
{
    semihosting_call(SEMIHOSTING_WRITE0, text);
}

__attribute__((noreturn)) static inline void semihosting_exit(int status)
{
    const uint32_t block[] = {SEMIHOSTING_APPLICATION_EXIT, (uint32_t)status};
    for (;;) {
        semihosting_call(SEMIHOSTING_EXIT_EXTENDED, block);
    }
}

#endif
