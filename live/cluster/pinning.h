/* Keeps a job to the cores that were chosen for it. Slurm is told the nodes and the sum of the
 * CPUs, and would fill its first nodes first. From 23.11 on, sbatch can say how many go on each.
 * Before that, the job starts within a reservation of exactly those, and then leaves it. */
#ifndef TQ_LIVE_CLUSTER_PINNING_H
#define TQ_LIVE_CLUSTER_PINNING_H

#include "live/cluster/cluster.h"

/* Each gives the orders that are missing, and is true once there are none. */
bool tq_cluster_pin(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job);
/* `job` is NULL once it has ended. */
bool tq_cluster_unreserve(struct tq_cluster_attempt *attempt,
                          const struct tq_slurm_listed_job *job);

/* Whether the host list names its nodes, and no others. */
bool tq_cluster_are_its_nodes(const struct tq_cluster_attempt *attempt, const char *list);

/* Once it runs: tells if Slurm gave it anything else, and takes it back from the wrong nodes. */
void tq_cluster_check_placement(struct tq_cluster_attempt *attempt,
                                const struct tq_slurm_listed_job *job);

#endif
