/* What boards/NAME/board.ini says. */
#ifndef MACHINE_BOARD_H
#define MACHINE_BOARD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    REGION_UNMAPPED,
    REGION_RAM,          /* holds junk at power-on */
    REGION_OTHER_MEMORY, /* code memory, mirrors and external RAM */
    REGION_DEVICE,
} RegionKind;

typedef struct {
    RegionKind kind;
    uint32_t first;
    uint32_t last;
} Region;

typedef struct {
    char *machine;   /* for QEMU's -M */
    char *cpu;       /* for `make lib CPU=` */
    char *flags;     /* for the compiler */
    bool secure;     /* firmware runs in TrustZone's Secure state */
    GArray *regions; /* of Region */
} Board;

Board *board_load(const char *name, GError **error);
RegionKind board_region_kind(const Board *board, uint32_t address);

void board_free(Board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Board, board_free)

#endif
