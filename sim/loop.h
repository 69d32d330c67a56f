/* The event loop: what comes in which order at an instant, and which instant is next. */
#ifndef TQ_SIM_LOOP_H
#define TQ_SIM_LOOP_H

#include "sim/world.h"

/* Plays all that happens before that time. Returns 0, or -1 with the world's error filled. */
int tq_play_until(struct tq_world *world, int64_t until_ms);

#endif
