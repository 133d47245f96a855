#include "walk_work.h"

#define APART __attribute__((noinline))

static volatile uint32_t sink;

APART static uint32_t fill(volatile uint8_t *bytes, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(i + sink);
    }
    return bytes[size / 2];
}

/* It borrows r7 from a caller that has its frame there. */
APART static uint32_t crowd_registers(uint32_t a)
{
    uint32_t b = sink, c = sink, d = sink, e = sink, f = sink, g = sink, h = sink, i = sink;
    volatile uint8_t bytes[4];
    a += fill(bytes, sizeof bytes);
    return (((a * b + c) * d + e) * f + g) * h + i;
}

APART static uint32_t allocate_in_loop(uint32_t times)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < times; i++) {
        sum += fill(__builtin_alloca(8), 2);
    }
    return sum;
}

APART static uint32_t over_aligned(void)
{
    __attribute__((aligned(32))) volatile uint8_t bytes[4];
    return fill(bytes, sizeof bytes);
}

APART uint32_t walk_arrays(uint32_t size)
{
    volatile uint8_t bytes[size];
    return crowd_registers(fill(bytes, size)) + allocate_in_loop(size % 3) + over_aligned();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART uint32_t walk_recursion(uint32_t depth)
{
    if (depth == 0) {
        return sink;
    }
    uint32_t below = walk_recursion(depth - 1);
    switch ((below + depth + sink++) % 8) {
    case 0:
        return below * 3;
    case 1:
        return crowd_registers(below);
    case 2:
        return below / (depth + 2);
    case 3:
        return over_aligned() + 1;
    case 4:
        return below ^ sink;
    case 5:
        return (uint32_t)(((uint64_t)below << 24) / (sink | 1U));
    default:
        return depth;
    }
}

APART static float scale(float value)
{
    return value * 1.25F + (float)(sink % 16);
}

APART uint32_t walk_floats(uint32_t count)
{
    float sum = 1;
    float product = 2;
    for (uint32_t i = 0; i < count; i++) {
        sum += scale(product);
        product = scale(sum) / (product + 3);
    }
    return (uint32_t)(sum + product);
}

/* It is too far from the flash for a branch, so calls both ways need veneers. */
__attribute__((section(".ramfunc"))) APART uint32_t walk_in_ram(uint32_t depth)
{
    return walk_recursion(depth) + crowd_registers(depth);
}
