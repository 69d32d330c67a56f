#include "live/cluster/steps.h"

#include "live/cluster/errands.h"
#include "live/cluster/pinning.h"

bool tq_cluster_is_prepared(struct tq_cluster_attempt *attempt,
                            const struct tq_slurm_listed_job *job)
{
    /* Pinning comes last, since it may reserve cores. */
    return tq_cluster_run_prologue(attempt) && tq_cluster_pin(attempt, job);
}

bool tq_cluster_is_cleared_away(struct tq_cluster_attempt *attempt)
{
    if (!tq_cluster_unreserve(attempt, NULL) || !tq_cluster_run_epilogue(attempt))
        return false;
    tq_cluster_give_up_folders(attempt);
    return true;
}
