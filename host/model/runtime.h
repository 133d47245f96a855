/* libfwprof as the host sees it: where a build keeps its counts, and a copy of them. */
#ifndef MODEL_RUNTIME_H
#define MODEL_RUNTIME_H

#include "model/program.h"

#include <fwprof_layout.h>
#include <fwprof_tree.h>

#define RUNTIME_SYSTICK 0xE000E010U

typedef struct {
    uint32_t state_address;
    uint32_t clock_address;
    uint32_t samples_address;
    uint32_t arcs_address; /* 0 if the build has no arc table */
    struct fwprof_clock clock;
    struct fwprof_sample_table samples;
    struct fwprof_arc_table arcs;
    struct fwprof_tree_place tree; /* its size is 0 if the build samples no stacks */
} RuntimeLayout;

/* Refuses firmware without libfwprof, or with a version that this one cannot read. */
bool runtime_locate(const Program *program, RuntimeLayout *layout, GError **error);

/* The target's words, in the host's byte order. */
typedef struct {
    struct fwprof_state before; /* the same as `after`, unless the core ran while it was read */
    struct fwprof_state after;
    uint32_t *samples;
    uint32_t *arcs; /* NULL unless the call hook has run */
    uint32_t *tree; /* NULL unless the build samples stacks */
} RuntimeImage;

void runtime_image_free(RuntimeImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuntimeImage, runtime_image_free)

/* Refuses a state that holds no counts, with the reason, and one that is not this build's. */
bool runtime_check_state(const RuntimeLayout *layout, const struct fwprof_state *state,
                         GError **error);

/* Sets the error for counts that another build made, and returns false. */
bool runtime_fail_other_build(GError **error);

uint64_t runtime_counter(const struct fwprof_state *state, enum fwprof_counter counter);

/* How long profiling has run, in ticks of its timer. */
uint64_t runtime_ticks(const struct fwprof_state *state);

/* The ticks that each sample adds to its gap: from falling due to the timer's restart. */
uint32_t runtime_restart_ticks(const struct fwprof_state *state);

typedef struct {
    uint32_t key;
    uint32_t count;
    uint32_t address;
    uint8_t context;
} RuntimeSlot;

RuntimeSlot runtime_slot(const RuntimeLayout *layout, const RuntimeImage *image, uint32_t index);

/* The sum of the slots. */
uint64_t runtime_sample_count(const RuntimeLayout *layout, const RuntimeImage *image);

/* Whether that sum lies between the target's own totals. */
bool runtime_adds_up(const RuntimeLayout *layout, const RuntimeImage *image);

/* Refuses an arc table that was not cleared at start-up. */
bool runtime_check_arcs(const RuntimeLayout *layout, const RuntimeImage *image, GError **error);

#endif
