/* newlib and libgcc, much of which is hand-written assembly. */
#include "walk_work.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define NUMBERS 24

static volatile double total;
static jmp_buf escape;

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

APART static void sort_words(uint32_t round)
{
    char words[NUMBERS][12];
    for (uint32_t i = 0; i < NUMBERS; i++) {
        (void)snprintf(words[i], sizeof words[i], "%x", (unsigned)((i + round) * 2654435761U));
    }
    qsort(words, NUMBERS, sizeof words[0], compare);
    total += (double)strlen(words[round % NUMBERS]);
}

/* Its frame is too large for one Thumb-1 instruction. */
APART static void format(const char *pattern, ...)
{
    char text[1100];
    va_list arguments;
    va_start(arguments, pattern);
    int length = vsnprintf(text, 100, pattern, arguments);
    va_end(arguments);
    memcpy(text + 501, text, (size_t)length % 100 + 1);
    memset(text, length, (size_t)length % 100);
    total += strtod(text + 501, NULL);
}

APART static void calculate(uint32_t round)
{
    double x = 0.1 + round % 50;
    total = sin(x) + pow(x, 1.3) + log(x) / sqrt(x) + atan2f((float)x, 2) + fmod(total, 7);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static uint32_t dive(uint32_t depth)
{
    if (depth == 0 && total != 0.5) {
        longjmp(escape, 1);
    }
    return depth == 0 ? 0 : walk_arrays(depth) ^ walk_recursion(dive(depth - 1));
}

APART static void jump_back(uint32_t round)
{
    if (setjmp(escape) == 0) {
        total += dive(round % 4);
    }
}

void walk_libc(uint32_t round)
{
    sort_words(round);
    calculate(round);
    format("%.6f %s %ld %e", total, "text", (long)round * 1000003, total * 1e20);
    jump_back(round);
    void *volatile block = malloc(round % 100 + 1);
    free(block);
}

__attribute__((weak)) void walk_round(uint32_t round)
{
    walk_libc(round);
}
