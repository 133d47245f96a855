/* A simulated vibration sensor, read by a timer interrupt into a queue. */
#ifndef DEMO_SENSOR_H
#define DEMO_SENSOR_H

#include <stddef.h>
#include <stdint.h>

void sensor_start(void);

/* Sleeps until there are `count` readings, and takes them. */
void sensor_read(int16_t *readings, size_t count);

#endif
