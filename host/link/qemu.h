/* Firmware under QEMU, in a run that repeats exactly. The core is held now and then, and memory
 * read at such a time is a still picture. Firmware's console output goes to standard error. */
#ifndef LINK_QEMU_H
#define LINK_QEMU_H

#include "link/link.h"

#define QEMU_INSTRUCTIONS_A_SECOND (1e9 / 32)

typedef struct {
    const char *machine;
    const char *elf;
    uint32_t
        hold_address; /* the core is held whenever it gets here, and at each semihosting call */
    bool may_sleep;   /* see qemu_sleep.h */
} QemuSetup;

typedef enum {
    QEMU_HELD,
    QEMU_QUIET, /* it was not held in time, so it is asleep */
    QEMU_ENDED,
} QemuEvent;

typedef struct Qemu Qemu;

Qemu *qemu_start(const QemuSetup *setup, GError **error);

Link *qemu_link(Qemu *qemu);

/* Lets the core run, until the count of its instructions reaches `until` at the latest. */
QemuEvent qemu_go(Qemu *qemu, uint64_t until, int timeout_ms);

/* The count when the core was last held. */
uint64_t qemu_instructions(const Qemu *qemu);

/* After QEMU_ENDED: fails unless the firmware exited with status 0. */
bool qemu_check_end(Qemu *qemu, GError **error);

/* What the firmware has written to its standard error, which QEMU mixes with its own. */
char *qemu_firmware_errors(const Qemu *qemu);

void qemu_free(Qemu *qemu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Qemu, qemu_free)

#endif
