/* The second step of a start: a held job is released, and Slurm must then begin it. */
#include <string.h>

#include "config/slurm_files.h"
#include "live/cluster/errands.h"
#include "live/cluster/pinning.h"
#include "live/cluster/steps.h"

/* Slurm's scheduler may take this long without any fault. */
#define USUAL_WAIT_MS (10 * TQ_SECOND_MS)
#define EAGER_WAIT_MS (4 * TQ_SECOND_MS)
#define EAGER_PAUSE_MS 250

/* No wait mends these. */
static const char lasting_reasons[] =
    "PartitionTimeLimit PartitionNodeLimit PartitionConfig BadConstraints InvalidAccount "
    "InvalidQOS AccountNotAllowed QOSNotAllowed QOSMin* *PerJob *PerJobLimit *PerNode "
    "MaxMemPerLimit Job's*"; /* "Job's account not permitted to use this partition" */

static void on_released(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                        const struct tq_program_result *result)
{
    if (attempt && !result->failure) {
        attempt->released_ms = tq_steady_ms();
        if (++attempt->release_count <= TQ_MOST_REFUSALS)
            tq_cluster_hurry(cluster);
        else
            tq_cluster_remark(attempt, "it is released, but Slurm still puts its start off");
    } else if (attempt && !tq_cluster_is_outage(result) &&
               ++attempt->failure_count >= TQ_MOST_REFUSALS) {
        tq_cluster_remark(attempt, "Slurm refuses to release it: %s", result->failure);
    }
}

/* It still has the time to begin with which it was submitted. */
static bool is_put_off(const struct tq_cluster_attempt *attempt,
                       const struct tq_slurm_listed_job *job)
{
    return !tq_cluster_flag(attempt, "is_adopted") &&
           job->eligible_ms > tq_read_clock_ms(CLOCK_REALTIME) + TQ_DAY_MS;
}

static void release(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    if (!tq_cluster_is_kept(attempt) || !tq_cluster_is_prepared(attempt, job) ||
        !tq_cluster_is_kept(attempt))
        return;
    attempt->may_be_released = true;
    /* Slurm takes a time that is past as now, whichever clock is ahead. */
    const char *const begin[] = { "scontrol", "update", "StartTime=2000-01-01", NULL };
    if (is_put_off(attempt, job))
        tq_cluster_order(attempt->cluster, attempt,
                         &(struct tq_cluster_order){ TQ_ORDER_PINNING, begin, "JobId=", job->id,
                                                     tq_cluster_remark_on_refusal });
    TQ_ORDER_JOB(attempt, job, TQ_ORDER_RELEASING, on_released, "scontrol", "release");
}

/* It has had its time. One that may not run again waits on, since it would else be lost. */
static void give_up(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    bool is_held = strncmp(job->reason, "JobHeld", strlen("JobHeld")) == 0;
    bool is_hopeless = tq_slurm_is(job->reason, lasting_reasons);
    /* Its owner can mend it. But a hold that Slurm has set itself ends with any update. */
    if (is_hopeless && job->priority > 0 && tq_cluster_flag(attempt, "is_adopted") &&
        tq_cluster_waits_again(attempt, TQ_OUTCOME_PREEMPTED))
        tq_cluster_take_back(attempt, TQ_OUTCOME_PREEMPTED,
                             TQ_VERDICT_IF_WAITING | TQ_VERDICT_HOLDS,
                             "Slurm will not start it on twinq's nodes (%s)", job->reason);
    else if (is_hopeless)
        tq_cluster_take_back(attempt, TQ_OUTCOME_FAILED, TQ_VERDICT_IF_WAITING,
                             "Slurm will never start it (%s)", job->reason);
    else if (!tq_cluster_waits_again(attempt, TQ_OUTCOME_NODE_FAILED))
        return;
    else if (is_held)
        tq_cluster_take_back(
            attempt, TQ_OUTCOME_PREEMPTED, TQ_VERDICT_IF_WAITING | TQ_VERDICT_HOLDS,
            "it was held in Slurm (%s), and is now held here instead", job->reason);
    else
        tq_cluster_take_back(attempt, TQ_OUTCOME_NODE_FAILED, TQ_VERDICT_IF_WAITING,
                             "Slurm did not start it within server.start_timeout (%s)",
                             job->reason);
}

static void await_start(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    struct tq_cluster *cluster = attempt->cluster;
    int64_t now_ms = tq_steady_ms(), waited_ms = now_ms - attempt->released_ms;
    int64_t timeout_ms = tq_cluster_settings(cluster)->start_timeout_ms;
    int64_t usual_ms = tq_min(USUAL_WAIT_MS, timeout_ms / 2);
    bool is_hopeless = tq_slurm_is(job->reason, lasting_reasons);
    if (waited_ms >= usual_ms || job->priority == 0)
        tq_cluster_remark(attempt, "it has its nodes, but Slurm does not start it (%s)",
                          job->reason);
    if (waited_ms >= (is_hopeless ? usual_ms : timeout_ms))
        give_up(attempt, job);
    else if (waited_ms < EAGER_WAIT_MS)
        tq_cluster_wake_at(cluster, now_ms + EAGER_PAUSE_MS);
}

/* The controller has crashed since the start. The nodes may yet post the end, which then counts. */
static void take_back_forgotten(struct tq_cluster_attempt *attempt,
                                const struct tq_slurm_listed_job *job)
{
    int64_t patience_ms =
        tq_min(USUAL_WAIT_MS, tq_cluster_settings(attempt->cluster)->start_timeout_ms / 2);
    if (job->priority > 0)
        TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, NULL, "scontrol", "hold");
    if (attempt->ending.outcome != TQ_OUTCOME_UNKNOWN)
        tq_cluster_take_back(attempt, attempt->ending.outcome, 0, "%s", "");
    else if (tq_cluster_has_waited(attempt, patience_ms) && tq_cluster_has_recalled(attempt))
        tq_cluster_take_back(attempt, TQ_OUTCOME_NODE_FAILED, TQ_VERDICT_HOLDS,
                             "Slurm has forgotten that it began, so nobody knows whether it ran to "
                             "its end; release it to run it again");
}

void tq_cluster_follow_waiting(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job)
{
    const char *closed = tq_cluster_newly_closed_node(attempt);
    if (is_put_off(attempt, job)) {
        attempt->released_ms = 0;
    } else if (job->priority > 0 && !attempt->released_ms) {
        attempt->may_be_released = true;
        attempt->released_ms = tq_steady_ms();
    }
    if (attempt->stop.term_at_ms != TQ_NEVER_MS) {
        tq_cluster_take_back(attempt, TQ_OUTCOME_CANCELLED, TQ_VERDICT_IF_WAITING, "%s", "");
    } else if (attempt->has_posted || tq_cluster_flag(attempt, "has_begun")) {
        take_back_forgotten(attempt, job);
    } else if (attempt->is_suspended) {
        attempt->released_ms = 0;
        if (job->priority > 0)
            TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, NULL, "scontrol", "hold");
        (void)tq_cluster_unreserve(attempt, job);
    } else if (closed && tq_cluster_waits_again(attempt, TQ_OUTCOME_NODE_FAILED)) {
        tq_cluster_take_back(attempt, TQ_OUTCOME_NODE_FAILED, TQ_VERDICT_IF_WAITING,
                             "node %s was closed before Slurm started it", closed);
    } else if (attempt->released_ms) {
        await_start(attempt, job);
    } else {
        release(attempt, job);
    }
}
