/* The executor's part in the jobs that it has not submitted. live/server/adoption.h has the rest.
 */
#ifndef TQ_LIVE_CLUSTER_GUESTS_H
#define TQ_LIVE_CLUSTER_GUESTS_H

#include "live/cluster/cluster.h"

/* In each round: the first before nodes and attempts are compared, and the second afterwards. */
void tq_cluster_meet_guests(struct tq_cluster *cluster);
void tq_cluster_show_guests(struct tq_cluster *cluster);

/* For the job of any attempt. True if nothing more is to be done about it in this round. */
bool tq_cluster_follow_guest(struct tq_cluster_attempt *attempt,
                             const struct tq_slurm_listed_job *job);

/* Why the core must keep off a node that Slurm has as healthy, or NULL. */
const char *tq_cluster_closure_of(const struct tq_cluster *cluster, const char *node);

void tq_cluster_forget_guests(struct tq_cluster *cluster);

#endif
