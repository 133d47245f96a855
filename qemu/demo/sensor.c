#include "sensor.h"

#include "board.h"

#define TIMER0 ((volatile Timer *)BOARD_TIMER0_BASE)
#define NVIC_ENABLE (*(volatile uint32_t *)0xE000E100U)
#define NVIC_PRIORITY ((volatile uint8_t *)0xE000E400U)

enum {
    READINGS_HZ = 20000,
    QUEUE_SIZE = 256,
    TIMER_RUN_WITH_INTERRUPT = 9,
    /* Less urgent than the sampler, so that the profile can see into the handler. */
    PRIORITY = 0x80,
};

typedef struct {
    uint32_t control;
    uint32_t value;
    uint32_t reload;
    uint32_t clear_interrupt;
} Timer;

static int16_t queue[QUEUE_SIZE];
static volatile uint32_t queued;
static uint32_t taken;

/* A triangle wave with noise, and now and then a spike. */
static int16_t read_adc(void)
{
    static uint32_t noise = 1;
    static int32_t phase;
    noise = noise * 1664525U + 1013904223U;
    phase = (phase + 3) % 2048;
    int32_t wave = phase < 1024 ? phase : 2048 - phase;
    return (int16_t)(wave + (int32_t)(noise >> 29) + (noise % 251 == 0 ? 900 : 0));
}

void TIMER0_IRQHandler(void);
void TIMER0_IRQHandler(void)
{
    TIMER0->clear_interrupt = 1;
    if (queued - taken < QUEUE_SIZE) {
        queue[queued++ % QUEUE_SIZE] = read_adc();
    }
}

void sensor_start(void)
{
    NVIC_PRIORITY[BOARD_TIMER0_IRQ] = PRIORITY;
    NVIC_ENABLE = 1U << BOARD_TIMER0_IRQ;
    TIMER0->reload = BOARD_TIMER_HZ / READINGS_HZ - 1;
    TIMER0->control = TIMER_RUN_WITH_INTERRUPT;
}

static void idle(void)
{
    __asm__ volatile("wfi");
}

void sensor_read(int16_t *readings, size_t count)
{
    while (queued - taken < count) {
        idle();
    }
    /* The sampler cannot see in here: the profile shows this time as blocked. */
    __asm__ volatile("cpsid i" ::: "memory");
    for (size_t i = 0; i < count; i++) {
        readings[i] = queue[taken++ % QUEUE_SIZE];
    }
    __asm__ volatile("cpsie i" ::: "memory");
}
