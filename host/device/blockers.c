#include "device/blockers.h"

#define NVIC_ISER 0xE000E100U
#define NVIC_IPR 0xE000E400U
#define SCB_VTOR 0xE000ED08U
#define SCB_AIRCR 0xE000ED0CU
#define SYSTICK_PRIORITY 0xE000ED23U
#define SYSTICK_ENABLED_AND_INTERRUPTING 3U

enum {
    SYSTICK_EXCEPTION = 15,
    FIRST_IRQ_EXCEPTION = 16,
    MOST_IRQS = 480,
};

typedef struct {
    Link *link;
    const Program *program;
    const RuntimeLayout *layout;
    GPtrArray *names;
    uint32_t vectors;
    uint32_t group_shift; /* only the bits of a priority above this decide who preempts whom */
    uint32_t sampler_group;
} Search;

static uint32_t read_word(Link *link, uint32_t address)
{
    uint32_t word = 0;
    return link_read(link, address, &word, sizeof word, NULL) ? word : 0;
}

static uint32_t read_group(const Search *search, uint32_t priority_address)
{
    uint32_t word = read_word(search->link, priority_address & ~3U);
    return (word >> priority_address % 4 * 8 & 0xFF) >> search->group_shift;
}

static void consider(const Search *search, uint32_t exception, uint32_t priority_address)
{
    if (priority_address == search->layout->clock.priority ||
        read_group(search, priority_address) > search->sampler_group) {
        return;
    }
    uint32_t handler = read_word(search->link, search->vectors + 4 * exception) & ~1U;
    uint32_t index = program_function_at(search->program, handler);
    char *name = index != PROGRAM_NONE
                     ? g_strdup(program_function(search->program, index)->label)
                     : g_strdup_printf("IRQ %d", (int)exception - FIRST_IRQ_EXCEPTION);
    if (g_ptr_array_find_with_equal_func(search->names, name, g_str_equal, NULL)) {
        g_free(name);
    } else {
        g_ptr_array_add(search->names, name);
    }
}

void blockers_find(Link *link, const Program *program, const RuntimeLayout *layout,
                   GPtrArray *names)
{
    uint32_t enabled[MOST_IRQS / 32];
    if (!link_read(link, NVIC_ISER, enabled, sizeof enabled, NULL)) {
        return;
    }
    Search search = {link,
                     program,
                     layout,
                     names,
                     .vectors = read_word(link, SCB_VTOR),
                     .group_shift = (read_word(link, SCB_AIRCR) >> 8 & 7) + 1};
    search.sampler_group = read_group(&search, layout->clock.priority);
    if (layout->clock.timer != RUNTIME_SYSTICK &&
        (~read_word(link, RUNTIME_SYSTICK) & SYSTICK_ENABLED_AND_INTERRUPTING) == 0) {
        consider(&search, SYSTICK_EXCEPTION, SYSTICK_PRIORITY);
    }
    for (uint32_t irq = 0; irq < MOST_IRQS; irq++) {
        if (enabled[irq / 32] >> irq % 32 & 1) {
            consider(&search, FIRST_IRQ_EXCEPTION + irq, NVIC_IPR + irq);
        }
    }
}
