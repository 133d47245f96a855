/* libfwprof: counts PC samples and calls on a Cortex-M, for the `fwprof` tool to read.
 *
 *     #include <fwprof.h>
 *     FWPROF_CLOCK_SYSTICK(SysTick_Handler);
 *     ...
 *     fwprof_start(SystemCoreClock, 1000);
 *
 * The FWPROF_ settings go at file scope, each in one file at most. -DFWPROF_DISABLE compiles
 * everything away.
 */
#ifndef FWPROF_H
#define FWPROF_H

#include "fwprof_layout.h"
#include "fwprof_tree.h"

#include <stddef.h>
#include <stdint.h>

/* Takes the next part of a dump, and returns 0 if it has taken all of it. */
typedef int (*fwprof_write_fn)(void *context, const void *data, size_t size);

#define FWPROF_UNINSTRUMENTED __attribute__((no_instrument_function))

#ifndef FWPROF_DISABLE

#ifdef __cplusplus
#define FWPROF_EXTERN extern "C"
#else
#define FWPROF_EXTERN extern
#endif

/* Starts profiling, or goes on with it after fwprof_stop(). `timer_hz` is the rate at which the
 * timer counts. Returns 0 or an FWPROF_ERROR_. Like the calls below, it needs privileged mode. */
FWPROF_EXTERN int fwprof_start(uint32_t timer_hz, uint32_t sample_hz);

/* Stops counting, and gives the timer back. The counts stay. */
FWPROF_EXTERN void fwprof_stop(void);

/* Forgets the counts. A running profile goes on running. */
FWPROF_EXTERN void fwprof_reset(void);

/* Hands the profile to `write`, in a few parts. Profiling rests meanwhile. Returns 0 or
 * FWPROF_ERROR_WRITE. */
FWPROF_EXTERN int fwprof_dump(fwprof_write_fn write, void *context);

/* Writes the same bytes to profile.fwdump on the host. Returns 0, FWPROF_ERROR_WRITE or
 * FWPROF_ERROR_NO_DEBUGGER. Armv6-M cannot tell that no debugger is there, and faults. */
FWPROF_EXTERN int fwprof_dump_semihosting(void);

/* Chooses another sequence of sampling periods. Call it while profiling is stopped. */
FWPROF_EXTERN void fwprof_seed(uint32_t seed);

/* The timer that samples. Each of these defines the timer's interrupt handler. */
#define FWPROF_CLOCK_SYSTICK(handler) FWPROF_CLOCK_(handler, systick, 0xE000E010U, 8, -1, 0xFFFFFFU)
#define FWPROF_CLOCK_CMSDK(handler, base, irq)                                                     \
    FWPROF_CLOCK_(handler, cmsdk, base, 4, irq, 0xFFFFFFFFU)

/* The RAM for samples; 4096 bytes unless set. More gives less noise on large programs. */
#define FWPROF_SAMPLE_RAM(bytes)                                                                   \
    static struct {                                                                                \
        struct fwprof_sample slots[FWPROF_SAMPLE_SLOTS(bytes)];                                    \
        uint8_t contexts[FWPROF_SAMPLE_SLOTS(bytes)];                                              \
    } fwprof_sample_ram;                                                                           \
    FWPROF_SETTING_(struct fwprof_sample_table, fwprof_samples, ) =                                \
        FWPROF_SAMPLE_TABLE_(fwprof_sample_ram, FWPROF_SAMPLE_SLOTS(bytes),                        \
                             FWPROF_WIDE_SLOTS_(FWPROF_SAMPLE_SLOTS(bytes)));                      \
    typedef char fwprof_sample_ram_is_256_bytes_to_512_KiB[FWPROF_WITHIN_(bytes, 256)]

/* The RAM for the call counts of a -pg build; 6624 bytes unless set. The sections let the linker
 * drop it from other builds. */
#define FWPROF_ARC_RAM(bytes)                                                                      \
    FWPROF_APART_(".bss.fwprof_arcs") static struct {                                              \
        struct fwprof_arc slots[(bytes) / sizeof(struct fwprof_arc)];                              \
        struct fwprof_dropped dropped;                                                             \
    } fwprof_arc_ram;                                                                              \
    FWPROF_SETTING_(struct fwprof_arc_table, fwprof_arcs,                                          \
                    FWPROF_APART_(".rodata.fwprof_arcs")) = {                                      \
        fwprof_arc_ram.slots,                                                                      \
        (bytes) / sizeof(struct fwprof_arc),                                                       \
        sizeof(struct fwprof_arc),                                                                 \
        &fwprof_arc_ram.dropped,                                                                   \
        FWPROF_ARC_CAPACITY((bytes) / sizeof(struct fwprof_arc)),                                  \
        sizeof fwprof_arc_ram};                                                                    \
    typedef char fwprof_arc_ram_is_48_bytes_to_512_KiB[FWPROF_WITHIN_(bytes, 48)]

/* Turns on call stacks, and reserves flash for the table that `fwprof patch` writes. */
#define FWPROF_UNWIND_FLASH(bytes)                                                                 \
    FWPROF_STACK_HOOKS_                                                                            \
    FWPROF_UNWIND_TABLE_(bytes);                                                                   \
    typedef char fwprof_unwind_flash_is_4_bytes_to_512_KiB[FWPROF_WITHIN_(bytes, 4)]

/* The RAM for call stacks; 4096 bytes unless set. More gives less noise on large programs. */
#define FWPROF_STACK_TREE_RAM(bytes)                                                               \
    FWPROF_APART_(".bss.fwprof_stack_tree") static struct {                                        \
        struct fwprof_tree tree;                                                                   \
        uint32_t nodes[((bytes) - sizeof(struct fwprof_tree)) / 4];                                \
    } fwprof_stack_tree_ram;                                                                       \
    FWPROF_SETTING_(struct fwprof_tree_place, fwprof_stack_tree,                                   \
                    FWPROF_APART_(".rodata.fwprof_stack_tree")) = {&fwprof_stack_tree_ram.tree,    \
                                                                   sizeof fwprof_stack_tree_ram};  \
    typedef char fwprof_stack_tree_ram_is_1_to_64_KiB                                              \
        [(bytes) >= FWPROF_SMALLEST_TREE && (bytes) <= FWPROF_LARGEST_TREE ? 1 : -1]

/* The sampler's interrupt priority, as NVIC_SetPriority() takes it; 0, the highest, unless set. */
#define FWPROF_PRIORITY(level)                                                                     \
    FWPROF_UNINSTRUMENTED int fwprof_take_priority(void)                                           \
    {                                                                                              \
        return fwprof_take_priority_level(level);                                                  \
    }                                                                                              \
    struct fwprof_clock

/* The rest serves the macros above. */

FWPROF_EXTERN int fwprof_take_priority(void);
FWPROF_EXTERN int fwprof_take_priority_level(uint32_t level);

/* It is not all zeros, which some compilers would keep out of flash. */
#define FWPROF_UNWIND_TABLE_(bytes)                                                                \
    FWPROF_EXTERN const uint32_t fwprof_unwind_table[((bytes) + 3) / 4];                           \
    __attribute__((used)) const uint32_t fwprof_unwind_table[((bytes) + 3) / 4] = {1}

/* The runtime calls these hooks by weak references, which the linker turns into nops unless they
 * are defined. The sampler's keeps all its registers but lr; target/src/stacks.c has the rest. */
struct fwprof_sink;
FWPROF_EXTERN void fwprof_on_sample(void);
FWPROF_EXTERN void fwprof_on_clear(void);
FWPROF_EXTERN void fwprof_on_dump(struct fwprof_sink *sink);
FWPROF_EXTERN void fwprof_clear_stacks(void);
FWPROF_EXTERN void fwprof_dump_stacks(struct fwprof_sink *sink);

#define FWPROF_STACK_HOOKS_                                                                        \
    __attribute__((naked, used)) FWPROF_UNINSTRUMENTED FWPROF_UNGUARDED_ void fwprof_on_sample(    \
        void)                                                                                      \
    {                                                                                              \
        __asm__("push {r0-r3, lr}\n mov r0, sp\n mov r1, ip\n mov r2, r6\n"                        \
                "bl fwprof_sample_stack\n mov ip, r0\n pop {r0-r3, pc}");                          \
    }                                                                                              \
    __attribute__((used)) FWPROF_UNINSTRUMENTED void fwprof_on_clear(void)                         \
    {                                                                                              \
        fwprof_clear_stacks();                                                                     \
    }                                                                                              \
    __attribute__((used)) FWPROF_UNINSTRUMENTED void fwprof_on_dump(struct fwprof_sink *sink)      \
    {                                                                                              \
        fwprof_dump_stacks(sink);                                                                  \
    }

/* The wide slots are a power of two, and at most a third of the table. */
#define FWPROF_SMEAR_(x, shift) ((x) | (x) >> (shift))
#define FWPROF_WIDE_SLOTS_(slots)                                                                  \
    (FWPROF_SMEAR_(FWPROF_SMEAR_(FWPROF_SMEAR_(FWPROF_SMEAR_((slots) / 6U, 1), 2), 4), 8) + 1)

#define FWPROF_SAMPLE_TABLE_(ram, count, wide)                                                     \
    {                                                                                              \
        FWPROF_MULTIPLIER, (ram).slots, (2 * (wide)-1) * 8, (ram).slots + (count)-3 * (wide),      \
            ((wide)-1) * 8, (ram).slots + (count) - (wide), (count), (ram).contexts, sizeof(ram)   \
    }

/* The library's own defaults are weak. Each is alone in its file, so it needs no section of its
 * own, which some linker scripts would not place. */
#ifdef FWPROF_DEFAULT_
#define FWPROF_BINDING_ __attribute__((used, weak))
#define FWPROF_APART_(name)
#else
#define FWPROF_BINDING_ __attribute__((used))
#define FWPROF_APART_(name) __attribute__((section(name)))
#endif

#define FWPROF_SETTING_(type, name, attributes)                                                    \
    FWPROF_EXTERN const type name;                                                                 \
    FWPROF_BINDING_ attributes const type name

#define FWPROF_WITHIN_(bytes, least) ((bytes) >= (least) && (bytes) <= 512 * 1024 ? 1 : -1)

/* Thumb-1 reaches the library only with a call, so the sampler's first instruction is here. */
#if __ARM_ARCH_ISA_THUMB == 1
#define FWPROF_ENTER_(name) "push {r4-r7, lr}\n bl " name
#else
#define FWPROF_ENTER_(name) "b.w " name
#endif

#if __GNUC__ >= 11 || defined __clang__
#define FWPROF_UNGUARDED_ __attribute__((no_stack_protector))
#else
#define FWPROF_UNGUARDED_
#endif

#define FWPROF_TIMER_FAMILY_(family)                                                               \
    FWPROF_EXTERN void fwprof_##family##_begin(void);                                              \
    FWPROF_EXTERN int32_t fwprof_##family##_end(void)

#define FWPROF_CLOCK_(handler, family, base, count_offset, irq, greatest_count)                    \
    FWPROF_EXTERN void handler(void);                                                              \
    __attribute__((naked, used)) FWPROF_UNINSTRUMENTED FWPROF_UNGUARDED_ void handler(void)        \
    {                                                                                              \
        __asm__(FWPROF_ENTER_("fwprof_" #family "_handler"));                                      \
    }                                                                                              \
    FWPROF_TIMER_FAMILY_(family);                                                                  \
    FWPROF_SETTING_(struct fwprof_clock, fwprof_sampling_clock, ) = {                              \
        FWPROF_LAYOUT_VERSION | (count_offset) << FWPROF_COUNT_OFFSET_SHIFT,                       \
        (base),                                                                                    \
        (greatest_count),                                                                          \
        ((irq) < 0 ? 0xE000ED24U : 0xE000E400U) + (uint32_t)(irq),                                 \
        fwprof_##family##_begin,                                                                   \
        fwprof_##family##_end}

#else

/* A call, so that ignoring the result draws no warning. */
FWPROF_UNINSTRUMENTED __attribute__((always_inline)) static inline int fwprof_nothing_(void)
{
    return 0;
}

#define fwprof_start(timer_hz, sample_hz) ((void)(timer_hz), (void)(sample_hz), fwprof_nothing_())
#define fwprof_stop() ((void)0)
#define fwprof_reset() ((void)0)
#define fwprof_dump(write, context) ((void)(write), (void)(context), fwprof_nothing_())
#define fwprof_dump_semihosting() fwprof_nothing_()
#define fwprof_seed(seed) ((void)(seed))

/* A declaration, to take the semicolon. */
#define FWPROF_CLOCK_SYSTICK(handler) struct fwprof_disabled
#define FWPROF_CLOCK_CMSDK(handler, base, irq) struct fwprof_disabled
#define FWPROF_SAMPLE_RAM(bytes) struct fwprof_disabled
#define FWPROF_ARC_RAM(bytes) struct fwprof_disabled
#define FWPROF_UNWIND_FLASH(bytes) struct fwprof_disabled
#define FWPROF_STACK_TREE_RAM(bytes) struct fwprof_disabled
#define FWPROF_PRIORITY(level) struct fwprof_disabled

#endif

#endif
