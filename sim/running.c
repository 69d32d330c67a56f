#include "sim/running.h"

#include <stdlib.h>

#include "sim/history.h"
#include "sim/report.h"
#include "workloads/history.h"
#include "workloads/structure.h"

static bool has_own_queue(const struct tq_trace *trace, const struct tq_decision *decision)
{
    const struct tq_job_structure *structure =
        tq_trace_structure(trace, &trace->jobs.items[decision->job]);
    return structure && decision->kind != TQ_DECISION_REJECT &&
           structure->spec.tasks[decision->task].queue;
}

static bool set_ruled_terms(struct tq_world *world, struct tq_attempt *attempt,
                            const struct tq_decision *decision)
{
    attempt->limit_ms = decision->limit_ms;
    attempt->planned_ms =
        decision->kind == TQ_DECISION_START ? decision->planned_ms : decision->limit_ms;
    attempt->is_limit_missing = decision->is_limit_missing;
    bool may_differ_from_row = world->config->policy.rules || has_own_queue(world->trace, decision);
    attempt->credentials = may_differ_from_row ? decision->credentials : NULL;
    if (!world->agenda.has_moves || !attempt->credentials)
        return true;
    attempt->credentials = tq_credential_store_add(&world->credentials, attempt->credentials);
    return attempt->credentials != NULL;
}

/* Without rules, a job's terms are the trace's. False without memory. */
static inline bool set_terms(struct tq_world *world, struct tq_attempt *attempt,
                             const struct tq_decision *decision)
{
    if (TQ_SELDOM(world->policy.rules))
        return set_ruled_terms(world, attempt, decision);
    const struct tq_trace_job *job = &world->trace->jobs.items[decision->job];
    attempt->limit_ms = attempt->planned_ms = tq_row_limit_ms(world, job);
    attempt->is_limit_missing = job->limit_ms == TQ_NO_TIME;
    return true;
}

static void set_instance(struct tq_attempt *attempt, const struct tq_decision *decision)
{
    attempt->task = decision->task;
    attempt->instance = decision->instance;
    attempt->number = decision->attempt > 0 ? decision->attempt : 1;
}

/* A job runs while any of its attempts does. */
static void count_running(struct tq_world *world, size_t row, bool is_running)
{
    uint32_t *running = &world->fates.by_row[row].running;
    if (is_running && (*running)++ == 0) {
        world->now.waiting--;
        world->now.running++;
    } else if (!is_running && --*running == 0) {
        world->now.waiting++;
        world->now.running--;
    }
}

/* Nothing can change its end. */
static bool start_plain(struct tq_world *world, size_t slot, const struct tq_decision *start)
{
    struct tq_slot *started = &world->attempts.slots.items[slot];
    struct tq_attempt *attempt = &started->attempt;
    const struct tq_trace_job *job = &world->trace->jobs.items[start->job];
    int64_t runtime_ms = tq_job_work_ms(world->trace, job);
    if (TQ_SELDOM(world->speeds.by_node))
        runtime_ms = tq_runtime_at_speed_ms(
            runtime_ms, tq_speeds_of_runs(&world->speeds, start->runs, start->run_count));
    int64_t allowed_ms = start->deadline_ms - attempt->start_ms;
    bool times_out = allowed_ms < runtime_ms;
    attempt->outcome = times_out ? TQ_OUTCOME_TIMEOUT : TQ_OUTCOME_COMPLETED;
    attempt->lost_ms = times_out ? allowed_ms : 0;
    attempt->end_ms = attempt->start_ms + tq_min(allowed_ms, runtime_ms);
    world->now.waiting--;
    world->now.running++;
    return tq_ends_add(&world->attempts.ends, (struct tq_key){ attempt->end_ms, started->order },
                       slot);
}

static bool exits_with_error(const struct tq_world *world, const struct tq_task_work *work,
                             uint64_t key)
{
    return work->exit_code != 0 &&
           (work->failing_attempts == 0 ||
            tq_table_get(&world->fates.errors, key) < (size_t)work->failing_attempts);
}

static struct tq_outset outset_of(const struct tq_world *world, const struct tq_slot *slot,
                                  const struct tq_job_structure *structure,
                                  const struct tq_decision *start)
{
    const struct tq_happenings *happenings = &world->config->happenings;
    const struct tq_task_work of_row = { .runtime_ms = tq_job_work_ms(
                                             world->trace, &world->trace->jobs.items[start->job]) };
    const struct tq_task_work *work = structure ? &structure->work[start->task] : &of_row;
    int64_t saved_ms = (int64_t)tq_table_get(&world->fates.saved_ms, slot->key);
    struct tq_outset outset = {
        .launch_ms = happenings->launch_delay_ms,
        .work_ms = tq_runtime_at_speed_ms(work->runtime_ms - saved_ms, slot->millispeed),
        .exits_with_error = exits_with_error(world, work, slot->key),
        .allowed_ms = start->deadline_ms == TQ_NEVER_MS ? TQ_NEVER_MS
                                                        : start->deadline_ms - world->now.time_ms,
        .outgrows_ms = TQ_NEVER_MS,
    };
    if (structure && structure->spec.tasks[start->task].role != TQ_TASK_ORDINARY)
        return outset;
    outset.checkpoint_every_ms =
        work->checkpoint_every_ms ? work->checkpoint_every_ms : happenings->checkpoint_every_ms;
    if (structure && world->nodes.has_memory)
        outset.outgrows_ms = tq_outgrows_memory_ms(
            work, &structure->spec.tasks[start->task].request, start->runs, start->run_count);
    return outset;
}

__attribute__((noinline)) static bool start_instance(struct tq_world *world, size_t slot,
                                                     const struct tq_decision *start)
{
    const struct tq_job_structure *structure =
        tq_trace_structure(world->trace, &world->trace->jobs.items[start->job]);
    struct tq_slot *started = &world->attempts.slots.items[slot];
    struct tq_attempt *attempt = &started->attempt;
    set_instance(attempt, start);
    attempt->put_off_ms = tq_put_off_ms(world, start->job);
    attempt->eligible_ms = tq_max(attempt->eligible_ms + attempt->put_off_ms, start->eligible_ms);
    attempt->suspended_ms = 0;
    attempt->end_ms = TQ_NO_TIME;
    started->key = tq_instance_key(&world->fates, start->job, start->task, start->instance);
    started->millispeed = world->speeds.by_node
                              ? tq_speeds_of_runs(&world->speeds, start->runs, start->run_count)
                              : TQ_MILLI;
    started->is_halted = false;
    struct tq_outset outset = outset_of(world, started, structure, start);
    started->course = tq_course_begin(&outset);

    struct tq_fate *fate = &world->fates.by_row[start->job];
    if (!fate->has_started)
        fate->first_start_ms = attempt->start_ms;
    fate->has_started = true;
    count_running(world, start->job, true);
    return tq_table_add(&world->attempts.by_key, started->key, slot + 1) &&
           tq_attempts_reschedule(&world->attempts, slot);
}

int tq_on_start(struct tq_world *world, const struct tq_decision *start)
{
    size_t slot;
    if (!tq_attempts_take_slot(&world->attempts, &slot))
        return tq_out_of_memory(world->err);
    struct tq_attempt *attempt = &world->attempts.slots.items[slot].attempt;
    attempt->row = start->job;
    attempt->reason = start->reason;
    attempt->eligible_ms = world->trace->jobs.items[start->job].submit_ms;
    attempt->start_ms = world->now.time_ms;
    if (TQ_SELDOM(world->has_history))
        tq_history_see_attempt(world, attempt);
    attempt->runs = start->runs;
    attempt->run_count = start->run_count;
    attempt->held = tq_runs_held(start->runs, start->run_count);
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        world->now.held.of[r] += attempt->held.of[r];
    if (!set_terms(world, attempt, start) ||
        !(world->is_plain ? start_plain(world, slot, start) : start_instance(world, slot, start)))
        return tq_out_of_memory(world->err);
    return 0;
}

static int set_suspended(struct tq_world *world, struct tq_slot *slot, bool is_suspended)
{
    struct tq_attempt *attempt = &slot->attempt;
    if (is_suspended == tq_course_is_suspended(&slot->course))
        return tq_failure(world->err, "the core suspended or resumed an attempt twice");
    if (is_suspended)
        slot->course.suspended_since_ms = world->now.time_ms;
    else
        tq_course_resume(&slot->course, attempt, world->now.time_ms);
    int64_t millicores = attempt->held.of[TQ_MILLICORES];
    world->now.held.of[TQ_MILLICORES] += is_suspended ? -millicores : millicores;
    count_running(world, attempt->row, !is_suspended);
    return tq_report_suspension(world, attempt, is_suspended);
}

int tq_on_change(struct tq_world *world, const struct tq_decision *change)
{
    struct tq_attempts *attempts = &world->attempts;
    size_t found = world->is_plain ? 0
                                   : tq_table_get(&attempts->by_key,
                                                  tq_instance_key(&world->fates, change->job,
                                                                  change->task, change->instance));
    if (!found)
        return tq_failure(world->err, "the core stopped, suspended or resumed what it could not");
    size_t slot = found - 1;
    struct tq_slot *changed = &attempts->slots.items[slot];
    if (change->kind == TQ_DECISION_STOP)
        tq_course_stop(&changed->course, change, world->now.time_ms);
    else if (set_suspended(world, changed, change->kind == TQ_DECISION_SUSPEND) != 0)
        return -1;
    if (changed->course.stop_ms > world->now.time_ms)
        return tq_attempts_reschedule(attempts, slot) ? 0 : tq_out_of_memory(world->err);
    if (change->kind != TQ_DECISION_STOP || changed->is_halted)
        return 0;
    changed->is_halted = true;
    changed->attempt.end_ms = world->now.time_ms;
    tq_attempts_unschedule(attempts, slot);
    return TQ_PUSH(attempts->halted, slot) ? 0 : tq_out_of_memory(world->err);
}

/* False without memory. */
static bool describe_refusal(struct tq_world *world, const struct tq_decision *refusal,
                             enum tq_outcome outcome, struct tq_attempt *attempt)
{
    *attempt = (struct tq_attempt){ .row = refusal->job,
                                    .outcome = outcome,
                                    .reason = refusal->reason,
                                    .eligible_ms = world->now.time_ms,
                                    .start_ms = TQ_NO_TIME,
                                    .end_ms = TQ_NO_TIME,
                                    .stop_reason = refusal->reason,
                                    .message = refusal->message,
                                    .put_off_ms = tq_put_off_ms(world, refusal->job) };
    if (world->has_history)
        tq_history_see_attempt(world, attempt);
    set_instance(attempt, refusal);
    return set_terms(world, attempt, refusal);
}

int tq_on_reject(struct tq_world *world, const struct tq_decision *rejection)
{
    struct tq_attempt attempt;
    if (!describe_refusal(world, rejection, TQ_OUTCOME_REJECTED, &attempt))
        return tq_out_of_memory(world->err);
    if (tq_report_attempt(world, &attempt) != 0)
        return -1;
    if (!world->is_plain)
        return tq_on_finish(world, rejection->job, TQ_OUTCOME_REJECTED);
    world->now.waiting--;
    return 0;
}

int tq_on_drop(struct tq_world *world, const struct tq_decision *drop)
{
    struct tq_attempt attempt;
    if (!describe_refusal(world, drop, TQ_OUTCOME_CANCELLED, &attempt))
        return tq_out_of_memory(world->err);
    if (world->impasse.is_reached && !attempt.message)
        attempt.message = "it still waited when nothing more could happen";
    for (; attempt.instance < drop->instance + drop->count; attempt.instance++)
        if (tq_report_attempt(world, &attempt) != 0)
            return -1;
    return 0;
}

int tq_on_finish(struct tq_world *world, size_t row, enum tq_outcome outcome)
{
    struct tq_fate *fate = &world->fates.by_row[row];
    if (fate->running > 0 || fate->outcome != TQ_OUTCOME_UNKNOWN)
        return tq_failure(world->err, "the core finished a job that runs, or finished it twice");
    fate->outcome = (uint8_t)outcome;
    world->now.waiting--;
    struct tq_job_end end = { row,
                              outcome,
                              fate->first_start_ms,
                              world->now.time_ms,
                              world->impasse.is_reached && outcome == TQ_OUTCOME_CANCELLED,
                              tq_put_off_ms(world, row) };
    if (world->feedback) {
        tq_feedback_see_end(world->feedback, row, end.end_ms);
        world->submit_ms = tq_feedback_next_ms(world->feedback);
        if (world->has_history && tq_history_look_ahead(world) != 0)
            return -1;
    }
    return tq_report_job_end(world, &end);
}

/* Keeps what the instance's next attempt must know. False without memory. */
static bool carry_over(struct tq_world *world, const struct tq_slot *slot, int64_t kept_ms)
{
    struct tq_fates *fates = &world->fates;
    const struct tq_attempt *attempt = &slot->attempt;
    if (attempt->outcome == TQ_OUTCOME_COMPLETED) {
        tq_fates_forget(fates, slot->key);
        return true;
    }
    bool counts_errors = attempt->outcome == TQ_OUTCOME_FAILED &&
                         attempt->stop_reason == TQ_REASON_COUNT &&
                         tq_trace_structure(world->trace, &world->trace->jobs.items[attempt->row])
                                 ->work[attempt->task]
                                 .failing_attempts > 0;
    return tq_fates_add(&fates->saved_ms, slot->key, kept_ms * slot->millispeed / TQ_MILLI) &&
           tq_fates_add(&fates->errors, slot->key, counts_errors);
}

__attribute__((noinline)) static int conclude_instance(struct tq_world *world, size_t slot)
{
    struct tq_slot *ended = &world->attempts.slots.items[slot];
    struct tq_attempt *attempt = &ended->attempt;
    if (tq_course_is_suspended(&ended->course) && set_suspended(world, ended, false) != 0)
        return -1;
    int64_t kept_ms = tq_course_conclude(&ended->course, attempt);
    if (!carry_over(world, ended, kept_ms))
        return tq_out_of_memory(world->err);
    count_running(world, attempt->row, false);
    tq_table_remove(&world->attempts.by_key, ended->key, slot + 1);
    world->end_event.task = attempt->task;
    world->end_event.instance = attempt->instance;
    if (tq_impasse_see_end(world, attempt, kept_ms) != 0 || tq_report_attempt(world, attempt) != 0)
        return -1;
    free(ended->own_runs);
    ended->own_runs = NULL;
    return 0;
}

int tq_conclude_attempt(struct tq_world *world, size_t slot)
{
    const struct tq_attempt *attempt = &world->attempts.slots.items[slot].attempt;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        world->now.held.of[r] -= attempt->held.of[r];
    if (world->is_plain)
        world->now.running--;
    if ((world->is_plain ? tq_report_attempt(world, attempt) : conclude_instance(world, slot)) != 0)
        return -1;
    world->end_event.job = attempt->row;
    world->end_event.outcome = attempt->outcome;
    tq_attempts_free_slot(&world->attempts, slot);
    return 0;
}
