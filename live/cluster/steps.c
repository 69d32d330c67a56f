#include "live/cluster/steps.h"

#include "live/cluster/pinning.h"

bool tq_cluster_is_prepared(struct tq_cluster_attempt *attempt,
                            const struct tq_slurm_listed_job *job)
{
    /* Pinning comes last, since it may reserve cores. */
    return tq_cluster_pin(attempt, job);
}

bool tq_cluster_is_cleared_away(struct tq_cluster_attempt *attempt)
{
    return tq_cluster_unreserve(attempt, NULL);
}

void tq_cluster_close_job(void *self, uint64_t job)
{
    (void)self, (void)job;
}

void tq_cluster_close_finished_jobs(void *self, bool (*is_unfinished)(void *asker, uint64_t job),
                                    void *asker)
{
    (void)self, (void)is_unfinished, (void)asker;
}
