/* What the tasks use that a job starts on this node with srun, or mpiexec does for it. They descend
 * from Slurm's daemons, so no launcher sees them. What a task uses after the last look is missed.
 */
#ifndef TQ_LIVE_BATCH_STEP_METER_H
#define TQ_LIVE_BATCH_STEP_METER_H

#include "live/launcher/processes.h"

/* A zeroed one has seen none. */
struct tq_step_meter {
    int64_t cpu_ms, memory_mib;
    tq_seen_processes tasks; /* each with the CPU time of its whole tree */
};

/* True if they have more memory than the limit, which may be 0 for none. */
bool tq_step_meter_look(struct tq_step_meter *steps, int64_t limit_mib);

#endif
