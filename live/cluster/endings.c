/* How an attempt ends: by Slurm's word, its nodes' last post, and the executor's own verdict. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "live/batch/batch.h"
#include "live/cluster/errands.h"

/* A node tells Slurm of its fault a moment after the job that failed to launch there. */
#define DRAINING_MS (2 * TQ_SECOND_MS)
/* After these a killed relay is a failure, since the job may be killing it. */
#define MOST_RELAY_KILLS 2

void tq_cluster_end(struct tq_cluster_attempt *attempt, enum tq_outcome outcome,
                    const char *message)
{
    attempt->has_ended = true;
    attempt->ending.outcome = outcome;
    attempt->ending.message =
        message ? tq_arena_copy(&attempt->arena, message, strlen(message)) : NULL;
    tq_cluster_hurry(attempt->cluster);
}

void tq_cluster_take_post(struct tq_cluster_attempt *attempt, const char *text)
{
    struct tq_ending posted = { .attempt = attempt->id, .exit_code = -1 };
    struct tq_arena arena = { 0 };
    attempt->is_cleared_by_nodes = tq_batch_is_cleared(text);
    if (!tq_batch_read_post(text, &posted, &arena)) {
        tq_arena_free(&arena);
        return;
    }
    json_decref(attempt->ending.samples);
    tq_arena_free(&attempt->arena);
    attempt->ending = posted;
    attempt->has_posted = true;
    attempt->posted_ran_ms = posted.use.ran_ms;
    attempt->arena = arena;
}

void tq_cluster_read_use(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    struct tq_ending *ending = &attempt->ending;
    uint64_t hash = tq_hash_text(0, job->comment);
    if (hash != attempt->post_hash && !tq_cluster_flag(attempt, "is_adopted"))
        tq_cluster_take_post(attempt, job->comment);
    attempt->post_hash = hash;
    /* Slurm counts whole seconds, so the last post knows better. */
    if (ending->outcome == TQ_OUTCOME_UNKNOWN)
        ending->use.ran_ms = tq_max(ending->use.ran_ms, job->ran_ms);
}

static bool is_limit(enum tq_outcome outcome)
{
    return outcome == TQ_OUTCOME_TIMEOUT || outcome == TQ_OUTCOME_OUT_OF_MEMORY;
}

static bool is_exit(enum tq_outcome outcome)
{
    return outcome == TQ_OUTCOME_COMPLETED || outcome == TQ_OUTCOME_FAILED;
}

/* Its owner can write a post, so one never makes a success of a failure, nor has a job that was
 * cancelled run again. */
static bool post_knows_better(const struct tq_cluster_attempt *attempt, enum tq_outcome listed)
{
    enum tq_outcome posted = attempt->ending.outcome;
    bool is_stopped = attempt->stop.term_at_ms != TQ_NEVER_MS;
    if (listed == TQ_OUTCOME_CANCELLED)
        return is_limit(posted) || (is_stopped ? posted == listed : is_exit(posted));
    if (posted == TQ_OUTCOME_UNKNOWN || posted == TQ_OUTCOME_COMPLETED)
        return posted == listed;
    return posted == listed || is_exit(listed);
}

/* A controller that has crashed and forgotten a start may cancel the job, as a duplicate. */
static bool is_forgotten(const struct tq_cluster_attempt *attempt,
                         const struct tq_slurm_listed_job *job)
{
    return job->outcome == TQ_OUTCOME_CANCELLED && !job->restarts &&
           !tq_cluster_flag(attempt, "is_adopted") &&
           job->start_ms > tq_json_get_number(attempt->note, "start_ms", TQ_NEVER_MS);
}

static void end_by_verdict(struct tq_cluster_attempt *attempt, const json_t *verdict)
{
    attempt->ending.holds_job = tq_json_get_number(verdict, "flags", 0) & TQ_VERDICT_HOLDS;
    tq_cluster_end(attempt, tq_json_get_outcome(verdict, "outcome"),
                   tq_json_get_text(verdict, "message", NULL));
}

/* A relay posts its job's end before it passes a KILL on, so with no post the KILL was its own. */
static bool has_lost_relay(const struct tq_cluster_attempt *attempt,
                           const struct tq_slurm_listed_job *job)
{
    return job->comment && job->signal == SIGKILL && !tq_cluster_flag(attempt, "is_adopted") &&
           attempt->ending.outcome == TQ_OUTCOME_UNKNOWN &&
           tq_json_get_number(attempt->note, "attempt", 0) <= MOST_RELAY_KILLS;
}

static void end_by_state(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    bool is_stopped = attempt->stop.term_at_ms != TQ_NEVER_MS;
    if ((is_stopped && job->outcome == TQ_OUTCOME_CANCELLED) ||
        (is_exit(job->outcome) && attempt->is_stop_sent &&
         attempt->ending.outcome == TQ_OUTCOME_UNKNOWN)) {
        tq_cluster_end(attempt, TQ_OUTCOME_CANCELLED, NULL);
    } else if (is_exit(job->outcome) && has_lost_relay(attempt, job)) {
        attempt->ending.signal = 0;
        tq_cluster_end(attempt, TQ_OUTCOME_NODE_FAILED, "its first node's relay was killed");
    } else if (is_exit(job->outcome)) {
        bool is_launched = strcmp(job->reason, "JobLaunchFailure") != 0 || job->signal;
        tq_cluster_end(attempt, job->outcome, is_launched ? NULL : "Slurm could not launch it");
    } else {
        const char *message =
            job->outcome == TQ_OUTCOME_CANCELLED
                ? "cancelled in Slurm"
                : tq_cluster_print(attempt->cluster, "Slurm ended it as %s", job->state);
        if (!is_stopped)
            tq_cluster_tell(attempt, "%s", message);
        tq_cluster_end(attempt, job->outcome, message);
    }
}

void tq_cluster_end_as_listed(struct tq_cluster_attempt *attempt,
                              const struct tq_slurm_listed_job *job)
{
    struct tq_ending *ending = &attempt->ending;
    const json_t *verdict = json_object_get(attempt->note, "verdict");
    if (ending->outcome == TQ_OUTCOME_UNKNOWN || job->outcome == TQ_OUTCOME_COMPLETED) {
        ending->exit_code = job->exit_code;
        ending->signal = job->signal;
    }
    ending->ago_ms = job->end_ms == TQ_NO_TIME
                         ? 0
                         : tq_max(tq_read_clock_ms(CLOCK_REALTIME) - job->end_ms - TQ_SECOND_MS, 0);
    bool is_void = tq_json_get_number(verdict, "flags", 0) & TQ_VERDICT_IF_WAITING &&
                   job->outcome != TQ_OUTCOME_CANCELLED;
    bool is_posted = is_forgotten(attempt, job)
                         ? ending->outcome != TQ_OUTCOME_UNKNOWN
                         : (!verdict || is_void) && post_knows_better(attempt, job->outcome);
    if (is_posted)
        tq_cluster_end(attempt, ending->outcome, ending->message);
    else if (verdict && !is_void)
        end_by_verdict(attempt, verdict);
    else if (is_forgotten(attempt, job))
        tq_cluster_end_as_lost(attempt);
    else
        end_by_state(attempt, job);
    /* Else a job could go round and round unseen. */
    if (!verdict && ending->outcome == TQ_OUTCOME_NODE_FAILED && ending->outcome != job->outcome)
        tq_cluster_tell(attempt, "its nodes lost it: %s", ending->message ? ending->message : "");
}

void tq_cluster_end_as_lost(struct tq_cluster_attempt *attempt)
{
    const json_t *verdict = json_object_get(attempt->note, "verdict");
    if (attempt->stop.term_at_ms != TQ_NEVER_MS &&
        (attempt->is_stop_sent || !tq_cluster_waits_again(attempt, TQ_OUTCOME_CANCELLED))) {
        tq_cluster_end(attempt, TQ_OUTCOME_CANCELLED, NULL);
        return;
    }
    if (verdict && !(tq_json_get_number(verdict, "flags", 0) & TQ_VERDICT_IF_WAITING)) {
        end_by_verdict(attempt, verdict);
        return;
    }
    bool holds = !tq_cluster_flag(attempt, "is_adopted") &&
                 tq_cluster_waits_again(attempt, TQ_OUTCOME_NODE_FAILED);
    const char *message = holds ? "Slurm has forgotten it, so nobody knows whether it ran to its "
                                  "end; release it to run it again"
                                : "Slurm has forgotten it, so nobody knows how it ended";
    tq_cluster_tell(attempt, "%s", message);
    attempt->ending.holds_job = holds;
    tq_cluster_end(attempt, holds ? TQ_OUTCOME_NODE_FAILED : TQ_OUTCOME_FAILED, message);
}

void tq_cluster_take_back(struct tq_cluster_attempt *attempt, enum tq_outcome outcome,
                          unsigned flags, const char *format, ...)
{
    if (json_object_get(attempt->note, "verdict"))
        return;
    char message[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    json_t *verdict =
        json_pack("{s:s, s:i}", "outcome", tq_outcome_name(outcome), "flags", (int)flags);
    tq_json_put_text(verdict, "message", message);
    json_object_set_new(attempt->note, "verdict", verdict);
    tq_cluster_keep(attempt);
    if (*message)
        tq_cluster_tell(attempt, "%s", message);
}

void tq_cluster_take_back_requeued(struct tq_cluster_attempt *attempt,
                                   const struct tq_slurm_listed_job *job)
{
    bool is_own = !tq_cluster_flag(attempt, "is_adopted");
    const char *closed = is_own ? tq_cluster_newly_closed_node(attempt) : NULL;
    /* Slurm holds a job that it fails to launch. From the second start on, the script does. */
    bool is_held = is_own && job->priority == 0 && job->restarts == 1;
    if (closed)
        tq_cluster_take_back(attempt, TQ_OUTCOME_NODE_FAILED, 0,
                             "Slurm requeued it, and node %s is closed", closed);
    else if (is_own && job->stage == TQ_SLURM_COMPLETING)
        return;
    else if (!is_held)
        tq_cluster_take_back(attempt, TQ_OUTCOME_PREEMPTED, 0, "it was requeued in Slurm");
    else if (tq_cluster_has_waited(attempt, DRAINING_MS))
        tq_cluster_take_back(attempt, TQ_OUTCOME_PREEMPTED, TQ_VERDICT_HOLDS,
                             "it was requeued and held in Slurm (%s), and is now held here instead",
                             job->reason);
}

void tq_cluster_save_for_later(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job)
{
    if (is_exit(job->outcome) && tq_cluster_flag(attempt, "is_checkpointed"))
        tq_cluster_take_back(attempt, TQ_OUTCOME_CANCELLED, 0, "%s", "");
    else if (job->outcome == TQ_OUTCOME_NODE_FAILED || job->outcome == TQ_OUTCOME_PREEMPTED)
        tq_cluster_take_back(attempt, job->outcome, 0, "Slurm ended it as %s", job->state);
}

static void on_requeued(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                        const struct tq_program_result *result)
{
    (void)cluster;
    if (attempt && result->failure && !tq_cluster_is_outage(result))
        attempt->refusal_count++;
}

/* A job that a user sent is the only copy, so it is held again and not cancelled. */
static void hold_again(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job,
                       const json_t *verdict)
{
    const char *verb = attempt->cluster->guests.handed_back_ms ? "requeue" : "requeuehold";
    if (job->stage == TQ_SLURM_WAITING && job->priority == 0)
        end_by_verdict(attempt, verdict);
    else if (job->stage == TQ_SLURM_WAITING)
        TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, NULL, "scontrol", "hold");
    else if (job->stage != TQ_SLURM_COMPLETING)
        tq_cluster_order(attempt->cluster, attempt,
                         &(struct tq_cluster_order){
                             .rank = TQ_ORDER_FREEING,
                             .words = (const char *[]){ "scontrol", verb, job->id, NULL },
                             .ended = on_requeued });
}

/* One that seems never to have begun may have run to its end just before the controller crashed. */
static void end_taken_back(struct tq_cluster_attempt *attempt,
                           const struct tq_slurm_listed_job *job, const json_t *verdict)
{
    bool is_in_doubt = attempt->may_be_released &&
                       (!attempt->has_posted || attempt->recall != TQ_RECALL_UNASKED) &&
                       tq_cluster_waits_again(attempt, tq_json_get_outcome(verdict, "outcome"));
    if (is_in_doubt && !tq_cluster_has_recalled(attempt))
        return;
    if (is_in_doubt && is_exit(attempt->ending.outcome))
        tq_cluster_end(attempt, attempt->ending.outcome, attempt->ending.message);
    else
        tq_cluster_end_as_listed(attempt, job);
}

bool tq_cluster_carry_out_verdict(struct tq_cluster_attempt *attempt,
                                  const struct tq_slurm_listed_job *job)
{
    const json_t *verdict = json_object_get(attempt->note, "verdict");
    bool is_conditional = tq_json_get_number(verdict, "flags", 0) & TQ_VERDICT_IF_WAITING;
    if (is_conditional && (job->stage == TQ_SLURM_RUNNING || job->stage == TQ_SLURM_SUSPENDED)) {
        json_object_del(attempt->note, "verdict");
        tq_cluster_keep(attempt);
        tq_cluster_tell(attempt, "it has begun after all");
        return false;
    }
    if (!verdict)
        return false;
    /* Else the next server would take the cancellation for a person's. */
    if (!tq_cluster_is_kept(attempt))
        return true;
    if (tq_cluster_flag(attempt, "is_adopted") && attempt->refusal_count < TQ_MOST_REFUSALS &&
        (job->stage == TQ_SLURM_WAITING || !is_conditional) &&
        tq_cluster_waits_again(attempt, tq_json_get_outcome(verdict, "outcome")))
        hold_again(attempt, job, verdict);
    else if (job->stage == TQ_SLURM_ENDED)
        end_taken_back(attempt, job, verdict);
    else if (job->stage != TQ_SLURM_COMPLETING && is_conditional)
        TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, tq_cluster_remark_on_refusal, "scancel",
                     "--state=PENDING");
    else if (job->stage != TQ_SLURM_COMPLETING)
        TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, tq_cluster_remark_on_refusal, "scancel");
    return true;
}
