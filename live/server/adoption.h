/* The jobs that users send with Slurm's own commands: see docs/sbatch.md. Each, and each member of
 * an array, is one job here. With every listing the two sides are compared, and the missing steps
 * and orders are given, so any of them may be lost. */
#ifndef TQ_LIVE_SERVER_ADOPTION_H
#define TQ_LIVE_SERVER_ADOPTION_H

#include "live/server/server.h"

/* The executor's `listed`, whose `self` is the server. */
void tq_take_up_sight(void *self, struct tq_slurm_sight *sight);

/* Drops what is in memory. The next listing reads it from the store. */
void tq_adoption_forget(struct tq_server *server);

#endif
