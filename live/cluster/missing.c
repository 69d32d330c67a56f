/* A job that squeue does not list: it is in another partition, or Slurm has purged or lost it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "live/cluster/errands.h"
#include "workloads/sacct_record.h"

#define FIELDS "--format=JobIDRaw,UID,State,ExitCode,Start,End"
#define USUAL_MIN_JOB_AGE_MS (5 * TQ_MINUTE_MS)

/* A logbook may have been wiped, so Slurm must also have had no time to purge the job unseen. */
static bool has_never_begun(const struct tq_cluster_attempt *attempt)
{
    int64_t age_ms =
        tq_read_clock_ms(CLOCK_REALTIME) - tq_json_get_number(attempt->note, "sent_ms", 0);
    return attempt->recall == TQ_RECALL_BLANK && !attempt->has_posted &&
           !tq_cluster_flag(attempt, "has_begun") &&
           (attempt->release_count || age_ms < USUAL_MIN_JOB_AGE_MS);
}

/* False unless the line is of that job, and says that it has ended. */
static bool read_record(const struct tq_cluster_attempt *attempt, const char *line,
                        struct tq_slurm_listed_job *job, char state[32])
{
    struct tq_span rest = { line, strcspn(line, "\n") };
    if (tq_log_count(tq_log_cut(&rest, '|')) != attempt->slurm_id ||
        tq_log_count(tq_log_cut(&rest, '|')) != tq_json_get_number(attempt->note, "uid", -2))
        return false;
    struct tq_span words = tq_log_cut(&rest, '|'), status = tq_log_cut(&rest, '|');
    struct tq_span word = tq_log_cut(&words, ' '); /* "CANCELLED by 0" */
    const struct tq_sacct_state *known = tq_sacct_state(word);
    int64_t code = tq_log_count(tq_log_cut(&status, ':')), signal = tq_log_count(status);
    int64_t start_s = tq_log_count(tq_log_cut(&rest, '|')), end_s = tq_log_count(rest);
    int64_t sent_ms = tq_json_get_number(attempt->note, "sent_ms", 0) - TQ_MINUTE_MS;
    if (!known || known->outcome == TQ_OUTCOME_UNKNOWN || end_s > TQ_LAST_TIME_MS / TQ_SECOND_MS ||
        end_s * TQ_SECOND_MS < tq_json_get_number(attempt->note, "submit_ms", sent_ms))
        return false;
    snprintf(state, 32, "%.*s", (int)word.length, word.text);
    *job = (struct tq_slurm_listed_job){
        .stage = TQ_SLURM_ENDED,
        .state = state,
        .reason = "",
        .outcome = known->outcome,
        .exit_code =
            signal <= 0 && code <= UINT8_MAX && (code > 0 || known->outcome == TQ_OUTCOME_COMPLETED)
                ? (int)code
                : -1,
        .signal = signal > 0 && signal < NSIG ? (int)signal : 0,
        .end_ms = end_s * TQ_SECOND_MS,
        .ran_ms = start_s > 0 && start_s <= end_s ? (end_s - start_s) * TQ_SECOND_MS : 0,
    };
    return true;
}

static bool end_by_records(struct tq_cluster_attempt *attempt,
                           const struct tq_program_result *result)
{
    struct tq_slurm_listed_job job = { 0 };
    char state[32];
    for (const char *line = result->output; !result->failure && *line;) {
        (void)read_record(attempt, line, &job, state);
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    /* A controller that has crashed gives ids out again, so the record may be another job's. */
    if (!job.state || tq_slurm_find_job(&attempt->cluster->jobs, attempt->slurm_id) ||
        (job.outcome != TQ_OUTCOME_CANCELLED && has_never_begun(attempt)) ||
        (job.outcome == TQ_OUTCOME_COMPLETED && attempt->recall == TQ_RECALL_UNENDED))
        return false;
    attempt->ending.use.ran_ms = tq_max(attempt->ending.use.ran_ms, job.ran_ms);
    tq_cluster_end_as_listed(attempt, &job);
    return true;
}

static void on_accounting(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                          const struct tq_program_result *result)
{
    (void)cluster;
    if (attempt && !end_by_records(attempt, result))
        attempt->may_be_accounted = !strstr(result->errors, "disabled");
}

static void submit_anew(struct tq_cluster_attempt *attempt)
{
    static const char *const keys[] = { "slurm_id", "submit_ms", "restarts" };
    tq_cluster_tell(attempt, "Slurm lost it before it began, so it is sent again");
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        json_object_del(attempt->note, keys[i]);
    attempt->slurm_id = attempt->missing_since_ms = 0;
    attempt->released_ms = attempt->release_count = 0;
    attempt->is_pinned = attempt->may_be_released = false;
    attempt->recall = TQ_RECALL_UNASKED;
    attempt->failure_count = 1;
    attempt->retry_ms = tq_steady_ms() + TQ_SECOND_MS;
    tq_cluster_keep(attempt);
}

static void on_completions(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                           const struct tq_program_result *result)
{
    if (!attempt || attempt->has_ended || end_by_records(attempt, result))
        return;
    /* The database may be down, or behind the controller. */
    int64_t waited_ms = tq_steady_ms() - attempt->missing_since_ms;
    if (attempt->may_be_accounted && !has_never_begun(attempt) &&
        waited_ms < tq_cluster_settings(cluster)->start_timeout_ms)
        tq_cluster_remark(attempt, "Slurm no longer lists it, and sacct does not yet say why");
    else if (has_never_begun(attempt))
        submit_anew(attempt);
    else
        tq_cluster_end_as_lost(attempt);
}

static void look_up(struct tq_cluster_attempt *attempt, const char *source, tq_order_ended *ended)
{
    const char *words[] = { "sacct",         source, "--noheader", "--parsable2",
                            "--allocations", FIELDS, NULL };
    tq_cluster_order(
        attempt->cluster, attempt,
        &(struct tq_cluster_order){
            TQ_ORDER_LOOKING, words,
            "--jobs=", tq_cluster_print(attempt->cluster, "%" PRId64, attempt->slurm_id), ended });
}

void tq_cluster_follow_missing(struct tq_cluster_attempt *attempt)
{
    struct tq_cluster *cluster = attempt->cluster;
    cluster->must_widen = true;
    if (!cluster->is_wide) {
        tq_cluster_hurry(cluster);
        return;
    }
    if (!attempt->may_be_released && !tq_cluster_flag(attempt, "is_adopted") &&
        !json_object_get(attempt->note, "verdict")) {
        submit_anew(attempt);
        return;
    }
    if (!attempt->missing_since_ms && attempt->recall != TQ_RECALL_ASKED) {
        attempt->missing_since_ms = tq_steady_ms();
        attempt->recall = TQ_RECALL_UNASKED; /* an answer from before is out of date */
    }
    if (!tq_cluster_has_recalled(attempt))
        return;
    if (attempt->ending.outcome != TQ_OUTCOME_UNKNOWN &&
        !json_object_get(attempt->note, "verdict")) {
        tq_cluster_end(attempt, attempt->ending.outcome, attempt->ending.message);
        return;
    }
    look_up(attempt, "--local", on_accounting);
    look_up(attempt, "--completion", on_completions);
}
