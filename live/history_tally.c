#include "live/history_tally.h"

#include <string.h>

#include "core/base/units.h"

/* An end that was seen later than this came while no server ran. */
#define LONGEST_LAG_MS (5 * TQ_SECOND_MS)

static bool ends_as(const json_t *attempt, enum tq_outcome outcome)
{
    return tq_json_says(attempt, "outcome", tq_outcome_name(outcome));
}

/* Ends that the scheduler saw at one instant must come at one instant in a replay too. */
static int64_t end_ms_of(const json_t *attempt, int64_t now_ms)
{
    int64_t end_ms = tq_json_get_number(attempt, "end_ms",
                                        tq_json_get_number(attempt, "suspended_since_ms", now_ms));
    int64_t freed_ms = tq_json_get_number(attempt, "freed_ms", end_ms);
    return freed_ms - end_ms <= LONGEST_LAG_MS ? freed_ms : end_ms;
}

void tq_attempt_tally_add(struct tq_attempt_tally *tally, const json_t *attempt, int64_t now_ms)
{
    int64_t start_ms = tq_json_get_number(attempt, "start_ms", TQ_NO_TIME);
    if (start_ms == TQ_NO_TIME)
        return;
    int64_t ran_ms = tq_max(
        end_ms_of(attempt, now_ms) - start_ms - tq_json_get_number(attempt, "suspended_ms", 0), 0);
    /* A job that ends just at its limit would count as completed. */
    if (ends_as(attempt, TQ_OUTCOME_TIMEOUT) &&
        ran_ms == tq_json_get_number(attempt, "limit_ms", -1))
        ran_ms++;
    tally->instances += tq_json_get_number(attempt, "attempt", 1) == 1;
    if (!ends_as(attempt, TQ_OUTCOME_PREEMPTED) && !ends_as(attempt, TQ_OUTCOME_NODE_FAILED)) {
        tally->tries++;
        tally->worked_ms += ran_ms;
        tally->has_completed |= ends_as(attempt, TQ_OUTCOME_COMPLETED);
        tally->exit_code = ends_as(attempt, TQ_OUTCOME_FAILED)
                               ? (int32_t)tq_max(tq_json_get_number(attempt, "exit_code", 1), 1)
                               : 0;
    } else if (tq_json_get_flag(attempt, "keeps_progress")) {
        tally->worked_ms += ran_ms;
    } else {
        tally->lost_ms = tq_max(tally->lost_ms, ran_ms);
    }
}

/* A replay preempts for itself, so work that was lost to that counts only if no other was done. */
void tq_attempt_tally_settle(const struct tq_attempt_tally *tally, struct tq_task_spec *task,
                             struct tq_task_work *work)
{
    bool is_alone = tally->instances == 1 && task->role == TQ_TASK_ORDINARY;
    int64_t shares = tq_max(is_alone ? tally->tries : tally->instances, 1);
    *work = (struct tq_task_work){
        .runtime_ms = tally->worked_ms || tally->tries ? tally->worked_ms / shares : tally->lost_ms,
        .exit_code = tally->has_completed || task->role != TQ_TASK_ORDINARY ? 0 : tally->exit_code,
    };
    task->retries = is_alone ? (int32_t)tq_min(shares - 1, TQ_MAX_RETRIES) : 0;
    task->retry_memory_millifactor = task->retry_time_millifactor = 0;
    task->fails_job = false;
    task->states = 0;
    if (task->retries > 0 && !work->exit_code) {
        work->exit_code = 1;
        work->failing_attempts = tally->has_completed ? task->retries : 0;
    }
}
