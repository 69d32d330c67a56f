/* The orders to a job that has begun. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "live/batch/batch.h"
#include "live/cluster/errands.h"
#include "live/cluster/pinning.h"

/* Until its script has read its first line, a signal kills a job. Only a post proves that it has.
 */
#define DEAF_MS (5 * TQ_SECOND_MS)
#define FIRST_REPEAT_MS 500
#define SILENCE_MS (20 * TQ_SECOND_MS)
#define LAST_REPEAT_MS (10 * TQ_MINUTE_MS)
/* After the KILL is due, the nodes have so long before Slurm is told to end the job. */
#define CLEARING_MS (30 * TQ_SECOND_MS)
/* slurmd spends 2 s on a suspension, and takes the orders that wait for that in any order. So a job
 * that is suspended again sooner than this may stay stopped for good, or run on. */
#define SUSPENSION_GAP_MS (4 * TQ_SECOND_MS)

/* Without the state, scancel would wait for a job that has just been requeued to run again. */
static void send_to(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job,
                    int signal, tq_order_ended *ended)
{
    TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, ended, "scancel", "--state=RUNNING",
                 tq_cluster_flag(attempt, "is_adopted") ? "--full" : "--batch",
                 tq_cluster_print(attempt->cluster, "--signal=%d", signal));
}

/* True if it is due, at ever longer pauses. */
static bool is_time_to_repeat(struct tq_cluster_attempt *attempt, struct tq_cluster_repeat *repeat,
                              int signal)
{
    int64_t now_ms = tq_steady_ms();
    if (repeat->signal != signal)
        *repeat = (struct tq_cluster_repeat){ signal, now_ms, FIRST_REPEAT_MS };
    bool is_due = now_ms >= repeat->next_ms;
    if (is_due) {
        repeat->next_ms = now_ms + repeat->pause_ms;
        repeat->pause_ms = tq_min(2 * repeat->pause_ms, LAST_REPEAT_MS);
    }
    tq_cluster_wake_at(attempt->cluster, repeat->next_ms);
    return is_due;
}

static bool has_come(struct tq_cluster_attempt *attempt, int64_t time_ms)
{
    if (tq_steady_ms() >= time_ms)
        return true;
    tq_cluster_wake_at(attempt->cluster, time_ms);
    return false;
}

static bool listens(struct tq_cluster_attempt *attempt, int64_t patience_ms)
{
    return attempt->has_posted || tq_cluster_flag(attempt, "is_adopted") ||
           has_come(attempt, attempt->running_since_ms + patience_ms);
}

static void on_stop_sent(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                         const struct tq_program_result *result)
{
    tq_cluster_remark_on_refusal(cluster, attempt, result);
    if (!attempt || tq_cluster_is_outage(result))
        return;
    attempt->is_stop_sent = true;
    if (attempt->stop_repeat.signal != TQ_BATCH_CHECKPOINT && !attempt->termed_ms) {
        attempt->termed_ms = tq_steady_ms();
        tq_cluster_hurry(cluster);
    }
}

/* The kill delay counts from the TERM that reached Slurm, so an outage does not use it up. */
static void stop_own(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    const struct tq_cluster_stop *stop = &attempt->stop;
    bool is_usual = stop->kill_delay_ms == tq_json_get_number(attempt->note, "kill_delay_ms", 0);
    int64_t kill_at_ms =
        attempt->termed_ms ? attempt->termed_ms + stop->kill_delay_ms : TQ_NEVER_MS;
    int order = !has_come(attempt, stop->term_at_ms)                    ? TQ_BATCH_CHECKPOINT
                : !stop->kill_delay_ms || has_come(attempt, kill_at_ms) ? TQ_BATCH_KILL
                : is_usual                                              ? TQ_BATCH_STOP
                                                                        : TQ_BATCH_TERM;
    if (has_come(attempt, kill_at_ms + CLEARING_MS))
        tq_cluster_take_back(attempt, TQ_OUTCOME_CANCELLED, 0,
                             "its nodes do not end it, so Slurm is told to");
    else if (is_time_to_repeat(attempt, &attempt->stop_repeat, order))
        send_to(attempt, job, order, on_stop_sent);
}

static void on_checkpointed(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                            const struct tq_program_result *result)
{
    (void)cluster;
    if (attempt && !tq_cluster_is_outage(result))
        tq_cluster_set_flag(attempt, "is_checkpointed", true);
}

/* Nothing of ours runs in it, so its TERM and KILL are Slurm's. */
static void stop_adopted(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    if (has_come(attempt, attempt->stop.term_at_ms))
        tq_cluster_take_back(attempt, TQ_OUTCOME_CANCELLED, 0, "%s", "");
    else if (!tq_cluster_flag(attempt, "is_checkpointed"))
        send_to(attempt, job, tq_cluster_settings(attempt->cluster)->checkpoint_signal,
                on_checkpointed);
}

static void on_signalled(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                         const struct tq_program_result *result)
{
    if (!attempt || !attempt->signals.count)
        return;
    /* It may have arrived all the same, and must not do so twice. */
    if (tq_cluster_is_outage(result))
        tq_cluster_tell(attempt, "signal %d may be lost: %s", attempt->signals.items[0],
                        result->failure);
    memmove(attempt->signals.items, attempt->signals.items + 1,
            --attempt->signals.count * sizeof *attempt->signals.items);
    tq_cluster_hurry(cluster);
}

static void pass_on_signal(struct tq_cluster_attempt *attempt,
                           const struct tq_slurm_listed_job *job)
{
    if (!attempt->signals.count || !listens(attempt, DEAF_MS))
        return;
    int given = attempt->signals.items[0];
    int signal = tq_cluster_flag(attempt, "is_adopted") ? given : tq_batch_signal_for(given);
    if (signal) {
        send_to(attempt, job, signal, on_signalled);
        return;
    }
    tq_cluster_tell(attempt, "signal %d cannot be sent through Slurm", given);
    on_signalled(attempt->cluster, attempt, &(struct tq_program_result){ .errors = "" });
}

static void on_limit_set(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                         const struct tq_program_result *result)
{
    if (attempt && !tq_cluster_is_outage(result))
        attempt->is_limit_stale = false;
    /* Only an operator may raise a limit, and the margin alone is not worth a word. */
    if (attempt &&
        (tq_cluster_flag(attempt, "is_retimed") || tq_cluster_flag(attempt, "is_adopted")))
        tq_cluster_remark_on_refusal(cluster, attempt, result);
}

/* Slurm's own limit only backs the exact one up, so it must leave room for the kill delay. */
static void set_backstop(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    int64_t wanted_ms = attempt->allowed_ms;
    bool is_adopted = tq_cluster_flag(attempt, "is_adopted");
    if (!is_adopted)
        wanted_ms += tq_json_get_number(attempt->note, "kill_delay_ms", 0) + CLEARING_MS;
    bool is_endless = wanted_ms >= TQ_LONGEST_SLURM_LIMIT_MS;
    int64_t minutes = tq_divide_up(wanted_ms, TQ_MINUTE_MS);
    if (job->limit_ms == (is_endless ? TQ_UNLIMITED_MS : minutes * TQ_MINUTE_MS))
        attempt->is_limit_stale = false;
    if (!attempt->is_limit_stale)
        return;
    const char *limit = is_endless
                            ? "TimeLimit=UNLIMITED"
                            : tq_cluster_print(attempt->cluster, "TimeLimit=%" PRId64, minutes);
    tq_cluster_order(attempt->cluster, attempt,
                     &(struct tq_cluster_order){
                         TQ_ORDER_LOOKING, (const char *[]){ "scontrol", "update", limit, NULL },
                         "JobId=", job->id, on_limit_set });
}

/* The nodes keep to the limit that they began with, until they are told to forget it. */
static void keep_to_limit(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    int64_t first_ms = tq_json_get_number(attempt->note, "allowed_ms", TQ_NEVER_MS);
    if (attempt->allowed_ms != first_ms)
        tq_cluster_set_flag(attempt, "is_retimed", true);
    if (!tq_cluster_flag(attempt, "is_retimed") || !listens(attempt, tq_min(DEAF_MS, first_ms / 2)))
        return;
    /* Slurm counts whole seconds, and may be one ahead. */
    int64_t left_ms = attempt->allowed_ms + TQ_SECOND_MS - job->ran_ms;
    if (left_ms > 0 && left_ms < TQ_DAY_MS)
        tq_cluster_wake_at(attempt->cluster, attempt->cluster->listed_ms + left_ms);
    int order = left_ms > 0 ? TQ_BATCH_FORGET_LIMIT : TQ_BATCH_TIME_IS_UP;
    if (is_time_to_repeat(attempt, &attempt->limit_repeat, order))
        send_to(attempt, job, order, NULL);
}

static void note_beginning(struct tq_cluster_attempt *attempt,
                           const struct tq_slurm_listed_job *job)
{
    attempt->running_since_ms = tq_steady_ms() - tq_max(job->ran_ms - TQ_SECOND_MS, 0);
    attempt->failure_count = attempt->refusal_count = 0;
    attempt->is_limit_stale |= !tq_cluster_flag(attempt, "is_adopted");
    if (tq_cluster_flag(attempt, "has_begun"))
        return;
    if (!attempt->may_be_released && !tq_cluster_flag(attempt, "is_adopted"))
        tq_cluster_tell(attempt, "somebody else released it in Slurm");
    attempt->may_be_released = true;
    json_object_del(attempt->note, "remark");
    tq_json_put_number(attempt->note, "start_ms", job->start_ms);
    tq_cluster_set_flag(attempt, "has_begun", true);
    tq_cluster_check_placement(attempt, job);
    tq_cluster_hurry(attempt->cluster);
}

/* A controller that crashed may have had it on disk as released, and not yet as begun. */
static void notice_second_beginning(struct tq_cluster_attempt *attempt,
                                    const struct tq_slurm_listed_job *job)
{
    if (job->start_ms > tq_json_get_number(attempt->note, "start_ms", job->start_ms))
        tq_cluster_remark(attempt, "Slurm forgot that it had begun, and has launched it again");
}

/* A young job whose next post is overdue may have ended without Slurm's knowing. */
static void check_silence(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    int64_t patience_ms =
        tq_min(SILENCE_MS, tq_cluster_settings(attempt->cluster)->start_timeout_ms);
    if (attempt->has_posted && attempt->posted_ran_ms < TQ_YOUTH_MS &&
        job->ran_ms > 3 * attempt->posted_ran_ms + patience_ms &&
        tq_cluster_has_recalled(attempt) && attempt->ending.outcome != TQ_OUTCOME_UNKNOWN)
        tq_cluster_take_back(attempt, attempt->ending.outcome, 0, "%s",
                             attempt->ending.message ? attempt->ending.message : "");
}

static void suspend(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    if (!has_come(attempt, attempt->next_suspension_ms))
        return;
    tq_cluster_set_flag(attempt, "is_paused", true);
    attempt->next_suspension_ms = tq_steady_ms() + SUSPENSION_GAP_MS;
    TQ_ORDER_JOB(attempt, job, TQ_ORDER_FREEING, tq_cluster_remark_on_refusal, "scontrol",
                 "suspend");
}

/* False while it is suspended, or is about to be, and so takes no signals. */
static bool follow_suspension(struct tq_cluster_attempt *attempt,
                              const struct tq_slurm_listed_job *job, bool is_stopping)
{
    bool is_slurms =
        attempt->cluster->guests.handed_back_ms && tq_cluster_flag(attempt, "is_adopted");
    bool is_paused = job->stage == TQ_SLURM_SUSPENDED,
         must_pause = attempt->is_suspended && !is_stopping && !is_slurms;
    bool is_ours = tq_cluster_flag(attempt, "is_paused");
    if (must_pause && !is_paused) {
        if (attempt->is_seen_paused)
            tq_cluster_tell(attempt, "somebody resumed it in Slurm, but its cores are another "
                                     "job's, so it is suspended again");
        suspend(attempt, job);
    } else if (is_paused && !must_pause && (is_ours || is_stopping)) {
        TQ_ORDER_JOB(attempt, job, is_stopping ? TQ_ORDER_WAKING : TQ_ORDER_RESUMING,
                     tq_cluster_remark_on_refusal, "scontrol", "resume");
    } else if (is_paused && !must_pause) {
        tq_cluster_remark(attempt, "somebody suspended it in Slurm; it keeps its cores here until "
                                   "it is resumed there");
    } else if (!is_paused) {
        tq_cluster_set_flag(attempt, "is_paused", false);
        if (attempt->is_seen_paused && !is_ours)
            tq_cluster_clear_remark(attempt);
    }
    attempt->is_seen_paused = is_paused;
    return is_stopping || (!is_paused && !must_pause);
}

void tq_cluster_follow_running(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job)
{
    bool is_stopping = attempt->stop.checkpoints || has_come(attempt, attempt->stop.term_at_ms);
    bool is_adopted = tq_cluster_flag(attempt, "is_adopted");
    if (strcmp(job->state, "CONFIGURING") == 0) { /* its nodes boot, and nothing of it runs */
        if (attempt->stop.term_at_ms != TQ_NEVER_MS)
            tq_cluster_take_back(attempt, TQ_OUTCOME_CANCELLED, 0, "%s", "");
        return;
    }
    if (!attempt->running_since_ms)
        note_beginning(attempt, job);
    notice_second_beginning(attempt, job);
    check_silence(attempt, job);
    (void)tq_cluster_unreserve(attempt, job);
    set_backstop(attempt, job);
    if (!follow_suspension(attempt, job, is_stopping))
        return;
    pass_on_signal(attempt, job);
    if (is_stopping)
        (is_adopted ? stop_adopted : stop_own)(attempt, job);
    if (!is_adopted)
        keep_to_limit(attempt, job);
}
