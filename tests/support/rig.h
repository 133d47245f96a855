/* Builds firmware for the boards and runs it under QEMU, in the working directory. Any trouble
 * with the rig itself fails the test. See docs/rig.md. */
#ifndef SUPPORT_RIG_H
#define SUPPORT_RIG_H

#include "support/command.h"

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

#define RIG_DEFAULT_ELF "app.elf"

enum {
    RIG_BOARD_COUNT = 5,
    RIG_UNHANDLED_EXCEPTION = 98, /* exit statuses */
    RIG_HARD_FAULT = 99,
    RIG_TIMED_OUT = 124,
};

extern const char *const rig_boards[RIG_BOARD_COUNT];

/* Building: rig_build(.board = "microbit", .sources = "spin.c", .flags = "-pg", .fwprof = true) */

typedef enum {
    RIG_NEWLIB_NANO,
    RIG_NEWLIB,
    RIG_NO_LIBC,
} RigLibc;

typedef struct {
    const char *board;
    const char *sources; /* shell words; a name that is in tests/firmware means that file */
    const char *flags;   /* shell words, after the default -O2 -g */
    const char *elf;     /* app.elf unless set */
    RigLibc libc;
    bool fwprof; /* link the board's libfwprof.a */
    bool clang;  /* clang and lld instead of GCC */
} RigBuild;

#define rig_build(...) rig_build_with(&(RigBuild){__VA_ARGS__})
void rig_build_with(const RigBuild *build);

/* The address of a symbol, without the Thumb bit. */
uint32_t rig_symbol(const char *elf, const char *name);

/* Running, on junk RAM, with semihosting: g_autoptr(Command) run = rig_run(.board = "microbit") */

typedef struct {
    const char *board;
    const char *elf; /* app.elf unless set */
    uint32_t seed;   /* of the junk */
    double seconds;  /* of real time until RIG_TIMED_OUT; 60 unless set */
    bool count;      /* count instructions, for rig_counts_read() */
    bool shadow;     /* or keep a shadow stack, for support/walks.h */
    /* Also measure episodes. "tick:helper:fwprof_* hook" asks for two kinds: from entering tick()
     * until leaving it and the functions that match the other patterns, and likewise hook(). */
    const char *episodes;
} RigRun;

/* The status is the firmware's. What semihosting_print() printed is in `err`. */
#define rig_run(...) rig_run_with(&(RigRun){__VA_ARGS__})
Command *rig_run_with(const RigRun *run);

/* The instruction counter's result. */

typedef struct {
    char *name; /* one of its names */
    uint32_t start;
    uint32_t end;
    uint64_t instructions;
} RigFunction;

typedef struct {
    uint64_t count;
    double mean; /* instructions */
    uint64_t max;
} RigEpisodes;

typedef struct {
    char *elf;
    uint64_t total;
    GArray *functions; /* of RigFunction, by address; no two overlap */
    GArray *addresses; /* private, as is the next */
    GArray *lengths;
} RigCounts;

/* Reads what the last counted run of `elf` left in ELF.counts. */
RigCounts *rig_counts_read(const char *elf);
uint64_t rig_counts_at(const RigCounts *counts, uint32_t address);
uint64_t rig_counts_in(const RigCounts *counts, const char *function);
RigEpisodes rig_counts_episodes(const RigCounts *counts, const char *entry_function);

void rig_counts_free(RigCounts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RigCounts, rig_counts_free)

/* qemu/probe: g_autoptr(RigProbe) probe = rig_probe_start(.board = "microbit") */

typedef struct {
    const char *board;
    const char *elf;   /* app.elf unless set */
    bool gdb;          /* open a GDB port too */
    bool adapter_only; /* start no OpenOCD, but write interface.cfg and target.cfg */
} RigProbeSetup;

typedef struct {
    GSubprocess *process;
    uint16_t tcl_port; /* on 127.0.0.1 */
    uint16_t gdb_port;
} RigProbe;

/* Returns once the probe is ready. It logs to probe.log, and OpenOCD to probe.err. */
#define rig_probe_start(...) rig_probe_start_with(&(RigProbeSetup){__VA_ARGS__})
RigProbe *rig_probe_start_with(const RigProbeSetup *setup);

/* Runs a Tcl script in OpenOCD, and returns its result. */
char *rig_probe_tcl(const RigProbe *probe, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How many lines of probe.log start with `prefix`: "halt", "reset", "write 0x2" and so on. */
unsigned rig_probe_count(const char *prefix);
uint64_t rig_probe_bytes_read(void);

void rig_probe_stop(RigProbe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RigProbe, rig_probe_stop)

/* Fails the test with the error's message, if there is one. */
void rig_assert_no_error(const GError *error);

#endif
