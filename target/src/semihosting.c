/* Writes the dump to a file on the debugger's host. */
#include "runtime.h"

#define SYS_OPEN 1U
#define SYS_CLOSE 2U
#define SYS_WRITE 5U
#define MODE_WRITE_BINARY 5U

#define DHCSR FWPROF_REGISTER(0xE000EDF0U)
#define DHCSR_C_DEBUGEN 1U

/* A debugger steps over a breakpoint that it resumes at. The `nop` gives `fwprof pull` a place
 * from which a call that came before semihosting was on can be made again. */
FWPROF_OUT_OF_LINE static int fwprof_ask_host(uintptr_t first, uintptr_t second, uintptr_t third,
                                              uint32_t operation)
{
    const uintptr_t block[] = {first, second, third};
    register uint32_t result __asm__("r0") = operation;
    register const uintptr_t *arguments __asm__("r1") = block;
    __asm__ volatile("nop\n bkpt 0xAB" : "+r"(result) : "r"(arguments) : "memory");
    return (int)result;
}

FWPROF_UNINSTRUMENTED static int fwprof_write_to_host(void *file, const void *data, size_t size)
{
    return fwprof_ask_host((uintptr_t)file, (uintptr_t)data, size, SYS_WRITE);
}

/* An emulator has no debug registers, and is told apart by forgetting TRCENA. */
FWPROF_INLINE bool fwprof_lacks_debugger(void)
{
#if FWPROF_THUMB1
    return false;
#else
    FWPROF_DEMCR |= FWPROF_DEMCR_TRCENA;
    return (FWPROF_DEMCR & FWPROF_DEMCR_TRCENA) && !(DHCSR & DHCSR_C_DEBUGEN);
#endif
}

FWPROF_UNINSTRUMENTED int fwprof_dump_semihosting(void)
{
    static const char name[] = FWPROF_DUMP_NAME;
    if (fwprof_lacks_debugger()) {
        return FWPROF_ERROR_NO_DEBUGGER;
    }
    int file = fwprof_ask_host((uintptr_t)name, MODE_WRITE_BINARY, sizeof name - 1, SYS_OPEN);
    /* If the host could not open it, the first write fails. */
    int error = fwprof_dump(fwprof_write_to_host, (void *)file);
    fwprof_ask_host((uintptr_t)file, 0, 0, SYS_CLOSE);
    return error;
}
