/* What is done for an attempt before its release, and after its end. Each is asked in every round
 * until it is true, and after a restart again. So a step that takes time begins its work, notes in
 * the attempt what must not be repeated, and calls tq_cluster_hurry when it is done. */
#ifndef TQ_LIVE_CLUSTER_STEPS_H
#define TQ_LIVE_CLUSTER_STEPS_H

#include "live/cluster/cluster.h"

/* Its job is held, and its id is on disk. To end it, a step calls tq_cluster_take_back. */
bool tq_cluster_is_prepared(struct tq_cluster_attempt *attempt,
                            const struct tq_slurm_listed_job *job);

/* `attempt->ending` is known, and is told once this is true. It may never have had a job. */
bool tq_cluster_is_cleared_away(struct tq_cluster_attempt *attempt);

/* The executor's calls of those names. */
void tq_cluster_close_job(void *self, uint64_t job);
void tq_cluster_visit_open_jobs(void *self, void (*visit)(void *asker, uint64_t job), void *asker);

#endif
