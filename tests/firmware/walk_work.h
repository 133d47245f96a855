/* Work with frames of many shapes. */
#ifndef WALK_WORK_H
#define WALK_WORK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* walk_shapes.c. These may run in any task or handler. */
uint32_t walk_arrays(uint32_t size);
uint32_t walk_recursion(uint32_t depth);
uint32_t walk_floats(uint32_t count);
uint32_t walk_in_ram(uint32_t depth);

/* walk_libc.c */
void walk_libc(uint32_t round);

/* The main task's work: walk_libc(), unless walk_classes.cpp is linked. */
void walk_round(uint32_t round);

#ifdef __cplusplus
}
#endif

#endif
