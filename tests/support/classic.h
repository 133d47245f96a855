/* A small program and a made-up profile of it, for the tests of prof and gprof.
 *
 *     main 1 s -+-2- work 2 s -+-4- only_child 4 s
 *               |              +-3- shared 8 s       (one call from line 35, two from line 36)
 *               +-1- idle 16 s +-1- shared
 *                              +-5- helper 0.5 s     (static)
 *                              +-6- clone.part.0 0.25 s
 *                              +-1- ping 3 s -10- pong 5 s -9- ping
 *
 * The call hook has 0.25 s more, which makes 40. idle never calls unused, nor pong idle. */
#ifndef SUPPORT_CLASSIC_H
#define SUPPORT_CLASSIC_H

#include <stdint.h>

/* Enters an empty scratch folder, and leaves classic.c, a.out, and gmon.out at 100 Hz there. */
void classic_enter(const char *name);

/* Writes that profile again at another rate. */
void classic_write(const char *path, uint32_t rate);

#endif
