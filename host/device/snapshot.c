#include "device/snapshot.h"

#include "device/stack_tree.h"
#include "model/error.h"

enum {
    ATTEMPTS = 4,
    PERIODS_TO_WAIT = 3,
    LEAST_WAIT_US = 100000,
};

static bool read_state(Link *link, const RuntimeLayout *layout, struct fwprof_state *state,
                       GError **error)
{
    return link_read(link, layout->state_address, state, sizeof *state, error);
}

static bool read_all(Link *link, const RuntimeLayout *layout, RuntimeImage *image,
                     struct fwprof_state *last, GError **error)
{
    if (!read_state(link, layout, &image->before, error) ||
        !runtime_check_state(layout, &image->before, error)) {
        return false;
    }
    image->samples = g_malloc(layout->samples.size);
    if (!link_read(link, layout->samples.slots, image->samples, layout->samples.size, error) ||
        !read_state(link, layout, &image->after, error)) {
        return false;
    }
    if (layout->tree.size > 0 &&
        (image->tree = stack_tree_read(link, &layout->tree, error)) == NULL) {
        return false;
    }
    if (image->after.arcs == 0 || layout->arcs_address == 0) {
        *last = image->after;
        return image->tree == NULL || read_state(link, layout, last, error);
    }
    image->arcs = g_malloc(layout->arcs.size);
    return link_read(link, layout->arcs.slots, image->arcs, layout->arcs.size, error) &&
           read_state(link, layout, last, error) && runtime_check_arcs(layout, image, error);
}

/* A reset of the target starts the generations anew, but also the time. */
static bool same_run(const struct fwprof_state *earlier, const struct fwprof_state *later)
{
    return later->status != 0 && later->generation == earlier->generation &&
           later->period == earlier->period && later->timer_hz == earlier->timer_hz &&
           runtime_counter(later, FWPROF_TICKS) >= runtime_counter(earlier, FWPROF_TICKS);
}

RuntimeImage *snapshot_take(Link *link, const RuntimeLayout *layout, GError **error)
{
    bool steady = false;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        RuntimeImage *image = g_new0(RuntimeImage, 1);
        struct fwprof_state last;
        g_autoptr(GError) failure = NULL;
        bool read = read_all(link, layout, image, &last, &failure);
        steady = read && same_run(&image->before, &image->after) && same_run(&image->after, &last);
        if (steady && runtime_adds_up(layout, image)) {
            return image;
        }
        runtime_image_free(image);
        /* A profile looks empty for a moment while it is being reset. */
        if (!read && (attempt > 0 || failure->domain != MODEL_ERROR)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    model_fail(error,
               steady ? "the samples never add up to their total; check that the bus stays "
                        "clocked in sleep, and that libfwprof's RAM is not cached or overwritten"
                      : "the profile was reset during every reading; have the firmware leave "
                        "it alone for longer, or dump it");
    return NULL;
}

bool snapshot_check_ticking(Link *link, const RuntimeLayout *layout, const RuntimeImage *image,
                            bool *ticking, GError **error)
{
    const struct fwprof_state *before = &image->before;
    struct fwprof_state now = image->after;
    if (now.status == FWPROF_RUNNING && runtime_ticks(&now) == runtime_ticks(before)) {
        g_usleep((gulong)MAX(LEAST_WAIT_US, 1e6 * PERIODS_TO_WAIT * now.period / now.timer_hz));
        if (!read_state(link, layout, &now, error)) {
            return false;
        }
    }
    *ticking = now.status != FWPROF_RUNNING || runtime_ticks(&now) != runtime_ticks(before);
    uint32_t control = 1;
    if (!*ticking && !link_read(link, layout->clock.timer, &control, sizeof control, error)) {
        return false;
    }
    return (control & 1) != 0 ||
           model_fail(error,
                      "the sampling timer is off, so RAM holds the counts from before a reset; "
                      "let the firmware run, and check that nothing else turns the timer off");
}
