/* Starting and stopping. */
#include "runtime.h"

#define DWT_CTRL FWPROF_REGISTER(0xE0001000U)
#define DWT_CTRL_CYCCNTENA 1U
#define DWT_LAR FWPROF_REGISTER(0xE0001FB0U)
#define DWT_UNLOCK 0xC5ACCE55U

struct fwprof_state fwprof_state;

/* Volatile, or the compiler would call memset(), which there may not be. */
FWPROF_OUT_OF_LINE static void fwprof_zero(void *memory, uint32_t size)
{
    do {
        size -= 4;
        FWPROF_REGISTER((uintptr_t)memory + size) = 0;
    } while (size != 0);
}

/* Armv6-M has no divide instruction, and the firmware may have no libgcc. */
FWPROF_INLINE uint32_t fwprof_divide(uint32_t dividend, uint32_t divisor)
{
#ifdef __ARM_ARCH_6M__
    uint32_t quotient = 0;
    for (uint32_t bit = 32; bit-- != 0;) {
        if (dividend >> bit >= divisor) {
            dividend -= divisor << bit;
            quotient |= 1U << bit;
        }
    }
    return quotient;
#else
    return dividend / divisor;
#endif
}

FWPROF_INLINE void fwprof_set_gaps(struct fwprof_state *state)
{
    state->shortest_gap = state->period / 2;
    state->spread = state->period;
#if FWPROF_THUMB1
    /* The spread's low byte doubles as the shift that scales its product with 16 random bits. */
    uint32_t shift = 16;
    uint32_t spread = state->period + 0x70;
    for (; spread >> 16 != 0; shift--) {
        spread >>= 1;
    }
    state->spread = (spread & ~0xFFU) | shift;
    state->shortest_gap = state->period - (state->spread << (16 - shift)) / 2;
#endif
}

FWPROF_INLINE void fwprof_clear(struct fwprof_state *state)
{
    state->generation++;
    if (state->arcs != NULL) {
        fwprof_zero(state->arcs->slots, state->arcs->size);
    }
    fwprof_zero(&state->arcs,
                offsetof(struct fwprof_state, random) - offsetof(struct fwprof_state, arcs));
    fwprof_zero(fwprof_samples.slots, fwprof_samples.size);
    for (size_t i = 0; i < sizeof state->table / 4; i++) {
        ((volatile fwprof_word *)&state->table)[i] = ((const fwprof_word *)&fwprof_samples)[i];
    }
    state->crowded = 0;
    state->unspent = state->period;
    state->counters[FWPROF_LOW(FWPROF_TICKS)] = state->period;
    fwprof_set_gaps(state);
    __asm__ volatile(FWPROF_CALL_IF_LINKED(fwprof_on_clear)::: "r0", FWPROF_CALL_CLOBBERS);
}

FWPROF_OUT_OF_LINE void fwprof_resume(void)
{
    struct fwprof_state *state = &fwprof_state;
    if (state->status == 0) {
        fwprof_clear(state);
    }
#if !FWPROF_THUMB1
    FWPROF_DEMCR |= FWPROF_DEMCR_TRCENA;
    DWT_LAR = DWT_UNLOCK;
    DWT_CTRL |= DWT_CTRL_CYCCNTENA;
    state->last_cycles = FWPROF_DWT_CYCCNT;
#endif
    state->timer = fwprof_sampling_clock.timer;
    state->reload = fwprof_sampling_clock.greatest_count;
    state->on_time = state->reload;
    FWPROF_BARRIER();
    state->status = FWPROF_RUNNING;
    fwprof_sampling_clock.begin();
}

FWPROF_OUT_OF_LINE void fwprof_stop(void)
{
    struct fwprof_state *state = &fwprof_state;
    uint32_t primask = fwprof_mask_interrupts();
    if (fwprof_is_running()) {
        /* The schedule rests too, so that short stretches of profiling get their fair samples. */
        fwprof_catch_up(state, (uint32_t)fwprof_sampling_clock.end());
        state->status = FWPROF_STOPPED;
        if (state->arcs != NULL) {
            state->arcs->slots->from = 0;
        }
    }
    fwprof_restore_interrupts(primask);
}

FWPROF_INLINE int fwprof_try_start(struct fwprof_state *state, uint32_t timer_hz,
                                   uint32_t sample_hz)
{
    volatile uint32_t *timer_control = &FWPROF_REGISTER(fwprof_sampling_clock.timer);
    if (*timer_control & 1U) {
        return FWPROF_ERROR_TIMER_IN_USE;
    }
    uint32_t period = sample_hz != 0 ? fwprof_divide(timer_hz, sample_hz) : 0;
    if (period < FWPROF_SHORTEST_PERIOD || period >> FWPROF_PERIOD_BITS != 0) {
        return FWPROF_ERROR_RATE;
    }
    if (state->status != 0 && (period != state->period || timer_hz != state->timer_hz)) {
        return FWPROF_ERROR_RATE_CHANGED;
    }
    state->timer_hz = timer_hz;
    state->period = period;
    int error = fwprof_take_priority();
    if (error != 0) {
        return error;
    }
    fwprof_resume();
    if (!(*timer_control & 1U)) {
        fwprof_stop();
        return FWPROF_ERROR_NO_TIMER;
    }
    return 0;
}

FWPROF_UNINSTRUMENTED int fwprof_start(uint32_t timer_hz, uint32_t sample_hz)
{
    struct fwprof_state *state = &fwprof_state;
    state->build = (uintptr_t)&fwprof_sampling_clock;
    return state->error = fwprof_try_start(state, timer_hz, sample_hz);
}
