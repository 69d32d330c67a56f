/* Decides which nodes to boot, by laying the waiting jobs on the cluster as if the booting nodes
 * were up, and taking them off again. */
#ifndef TQ_CORE_BOOTING_H
#define TQ_CORE_BOOTING_H

#include "core/life.h"

void tq_boot_for_waiting_jobs(struct tq_life *life);

#endif
