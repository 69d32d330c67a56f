#include "sim/sim.h"

#include <stdlib.h>

#include "core/base/heap.h"
#include "sim/checker.h"
#include "sim/speeds.h"
#include "sim/unlisted.h"
#include "workloads/transform.h"

struct sim {
    const struct tq_replay *replay;
    const struct tq_trace *trace;
    struct tq_policy policy; /* the configuration's, but with `rules` */
    struct tq_rules rules;   /* the configuration's, with the epoch */
    struct tq_speeds speeds;
    struct tq_unlisted unlisted;
    struct tq_sched *sched;
    struct tq_checker *checker;
    struct tq_error *err;
    struct tq_sample now;
    struct tq_event bare_event; /* for ends and passes; reused, as clearing one each time is slow */
    int64_t wake_ms;            /* when the core wants a pass, or TQ_NEVER_MS */
    /* The attempts under way lie in slots, which are reused. */
    TQ_ARRAY(struct tq_attempt) attempts;
    TQ_ARRAY(size_t) spare_slots;
    struct tq_heap ends; /* slots by end, then in the order of their starts */
    int64_t start_count;
    TQ_ARRAY(size_t) ending; /* the slots that end at this instant, when passes are per event */
};

static int report_attempt(const struct sim *sim, const struct tq_attempt *attempt)
{
    for (size_t i = 0; i < sim->replay->observer_count; i++) {
        const struct tq_observer *observer = &sim->replay->observers[i];
        if (observer->attempt_ended &&
            observer->attempt_ended(observer->self, attempt, sim->err) != 0)
            return -1;
    }
    return 0;
}

static int report_instant(const struct sim *sim)
{
    for (size_t i = 0; i < sim->replay->observer_count; i++) {
        const struct tq_observer *observer = &sim->replay->observers[i];
        if (observer->instant_ended &&
            observer->instant_ended(observer->self, &sim->now, sim->err) != 0)
            return -1;
    }
    return 0;
}

static bool take_slot(struct sim *sim, size_t *slot)
{
    if (sim->spare_slots.count > 0) {
        *slot = sim->spare_slots.items[--sim->spare_slots.count];
        return true;
    }
    *slot = sim->attempts.count;
    return TQ_PUSH(sim->attempts, (struct tq_attempt){ 0 });
}

static int64_t runtime_ms(const struct sim *sim, const struct tq_trace_job *job,
                          const struct tq_decision *start)
{
    return sim->speeds.by_node
               ? tq_speeds_runtime_ms(&sim->speeds, job, start->runs, start->run_count)
               : job->runtime_ms;
}

/* A run time that stands for a limit must last on a slow node too. */
static int64_t limit_ms(const struct sim *sim, const struct tq_trace_job *job)
{
    if (sim->speeds.by_node && (job->limit_ms == TQ_NO_TIME || sim->trace->has_exact_limits))
        return tq_speeds_safe_limit_ms(&sim->speeds, job);
    return tq_trace_job_limit_ms(job);
}

/* Without rules, a job's terms are the trace's. */
static void set_terms(const struct sim *sim, struct tq_attempt *attempt,
                      const struct tq_decision *decision)
{
    if (!sim->policy.rules) {
        const struct tq_trace_job *job = &sim->trace->jobs.items[decision->job];
        attempt->limit_ms = attempt->planned_ms = limit_ms(sim, job);
        attempt->is_limit_missing = job->limit_ms == TQ_NO_TIME;
        return;
    }
    attempt->limit_ms = decision->limit_ms;
    attempt->planned_ms =
        decision->kind == TQ_DECISION_START ? decision->planned_ms : decision->limit_ms;
    attempt->is_limit_missing = decision->is_limit_missing;
    attempt->credentials = decision->credentials;
}

static int on_start(struct sim *sim, const struct tq_decision *start)
{
    const struct tq_trace_job *job = &sim->trace->jobs.items[start->job];
    int64_t natural_end_ms = sim->now.time_ms + runtime_ms(sim, job, start);
    int64_t end_ms = tq_min(natural_end_ms, start->deadline_ms);
    size_t slot;
    if (!take_slot(sim, &slot) ||
        !tq_heap_push(&sim->ends, (struct tq_key){ end_ms, sim->start_count++ }, slot))
        return tq_out_of_memory(sim->err);
    struct tq_attempt *attempt = &sim->attempts.items[slot];
    attempt->row = start->job;
    attempt->outcome = end_ms < natural_end_ms ? TQ_OUTCOME_TIMEOUT : TQ_OUTCOME_COMPLETED;
    attempt->reason = start->reason;
    attempt->eligible_ms = job->submit_ms;
    attempt->start_ms = sim->now.time_ms;
    attempt->end_ms = end_ms;
    attempt->runs = start->runs;
    attempt->run_count = start->run_count;
    attempt->held = tq_runs_held(start->runs, start->run_count);
    set_terms(sim, attempt, start);
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        sim->now.held.of[r] += attempt->held.of[r];
    sim->now.waiting--;
    sim->now.running++;
    return 0;
}

static int on_reject(struct sim *sim, const struct tq_decision *rejection)
{
    struct tq_attempt attempt = { .row = rejection->job,
                                  .outcome = TQ_OUTCOME_REJECTED,
                                  .reason = rejection->reason,
                                  .eligible_ms = sim->now.time_ms,
                                  .start_ms = TQ_NO_TIME,
                                  .end_ms = TQ_NO_TIME };
    set_terms(sim, &attempt, rejection);
    sim->now.waiting--;
    return report_attempt(sim, &attempt);
}

static int carry_out(struct sim *sim, const struct tq_decision *decision)
{
    switch (decision->kind) {
    case TQ_DECISION_START:
        return on_start(sim, decision);
    case TQ_DECISION_REJECT:
        return on_reject(sim, decision);
    default:
        break;
    }
    return tq_failure(sim->err, "the core stopped a job that was not cancelled");
}

static int step(struct sim *sim, const struct tq_event *event)
{
    struct tq_decisions decisions;
    if (tq_sched_step(sim->sched, event, &decisions, sim->err) != 0 ||
        (sim->checker && tq_checker_step(sim->checker, event, &decisions, sim->err) != 0))
        return -1;
    if (event->kind == TQ_EVENT_PASS)
        sim->wake_ms = decisions.wake_ms;
    for (size_t i = 0; i < decisions.count; i++)
        if (carry_out(sim, &decisions.items[i]) != 0)
            return -1;
    return 0;
}

static int step_bare(struct sim *sim, enum tq_event_kind kind, size_t row)
{
    sim->bare_event.kind = kind;
    sim->bare_event.time_ms = sim->now.time_ms;
    sim->bare_event.job = row;
    return step(sim, &sim->bare_event);
}

static int pass(struct sim *sim)
{
    return step_bare(sim, TQ_EVENT_PASS, 0);
}

static int64_t next_submit_ms(const struct sim *sim)
{
    size_t row = sim->now.submitted;
    return row < sim->trace->jobs.count ? sim->trace->jobs.items[row].submit_ms : TQ_NEVER_MS;
}

static int64_t next_end_ms(const struct sim *sim)
{
    return sim->ends.count > 0 ? sim->ends.items[0].key.major : TQ_NEVER_MS;
}

/* Rows are read too seldom for the processor to see the pattern. */
#define ROWS_FETCHED_AHEAD 4

static int submit_next(struct sim *sim)
{
    size_t row = sim->now.submitted++;
    const struct tq_trace_job *job = &sim->trace->jobs.items[row];
    if (row + ROWS_FETCHED_AHEAD < sim->trace->jobs.count)
        __builtin_prefetch(job + ROWS_FETCHED_AHEAD);
    struct tq_event event = { TQ_EVENT_SUBMIT,
                              job->submit_ms,
                              row,
                              { .request = &sim->trace->requests.items[job->request],
                                .limit_ms = limit_ms(sim, job),
                                .priority = job->priority } };
    struct tq_credentials credentials;
    if (sim->policy.rules) {
        credentials = tq_unlisted_credentials(&sim->unlisted, sim->trace, job);
        event.submission.credentials = &credentials;
        event.submission.is_limit_missing = job->limit_ms == TQ_NO_TIME;
        event.submission.predicted_ms = sim->trace->details.items[job->details].predicted_ms;
    }
    sim->now.waiting++;
    return step(sim, &event);
}

static int end(struct sim *sim, size_t slot)
{
    const struct tq_attempt *attempt = &sim->attempts.items[slot];
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        sim->now.held.of[r] -= attempt->held.of[r];
    sim->now.running--;
    /* The runs are the core's, and go with the end event. */
    if (report_attempt(sim, attempt) != 0)
        return -1;
    if (!TQ_PUSH(sim->spare_slots, slot))
        return tq_out_of_memory(sim->err);
    return step_bare(sim, TQ_EVENT_END, attempt->row);
}

static int play_round(struct sim *sim)
{
    while (next_end_ms(sim) == sim->now.time_ms)
        if (end(sim, tq_heap_pop(&sim->ends)) != 0)
            return -1;
    while (next_submit_ms(sim) == sim->now.time_ms)
        if (submit_next(sim) != 0)
            return -1;
    return pass(sim);
}

#define ALREADY_ENDED SIZE_MAX

/* Lists the slots that end now. A job that ends at its limit or its predicted time was expected to,
 * and goes at once. */
static int list_ending(struct sim *sim)
{
    sim->ending.count = 0;
    while (next_end_ms(sim) == sim->now.time_ms) {
        size_t slot = tq_heap_pop(&sim->ends);
        const struct tq_attempt *attempt = &sim->attempts.items[slot];
        int64_t ran_ms = attempt->end_ms - attempt->start_ms;
        bool is_expected = ran_ms == attempt->limit_ms || ran_ms == attempt->planned_ms;
        if (!TQ_PUSH(sim->ending, is_expected ? ALREADY_ENDED : slot))
            return tq_out_of_memory(sim->err);
        if (is_expected && end(sim, slot) != 0)
            return -1;
    }
    return 0;
}

static int play_round_per_event(struct sim *sim)
{
    if (list_ending(sim) != 0)
        return -1;
    while (next_submit_ms(sim) == sim->now.time_ms)
        if (submit_next(sim) != 0 || pass(sim) != 0)
            return -1;
    for (size_t i = 0; i < sim->ending.count; i++) {
        size_t slot = sim->ending.items[i];
        if ((slot != ALREADY_ENDED && end(sim, slot) != 0) || pass(sim) != 0)
            return -1;
    }
    return 0;
}

/* A job of zero length brings another round at its instant. */
static int end_instant(struct sim *sim)
{
    return next_end_ms(sim) == sim->now.time_ms ? 0 : report_instant(sim);
}

/* The pass that the core asked for, at an instant with no other event. */
static int play_wake(struct sim *sim)
{
    if (sim->wake_ms <= sim->now.time_ms)
        return tq_failure(sim->err, "the core asked for a pass at a time that has passed");
    int64_t earlier_starts = sim->start_count;
    sim->now.time_ms = sim->wake_ms;
    if (pass(sim) != 0)
        return -1;
    return sim->start_count == earlier_starts ? 0 : end_instant(sim);
}

static int play_events(struct sim *sim, int64_t time_ms)
{
    sim->now.time_ms = time_ms;
    bool per_event = sim->replay->config->passes == TQ_PASSES_PER_EVENT;
    return (per_event ? play_round_per_event(sim) : play_round(sim)) != 0 ? -1 : end_instant(sim);
}

/* Plays all that happens before that time. */
static int play_until(struct sim *sim, int64_t until_ms)
{
    for (;;) {
        int64_t event_ms = tq_min(next_submit_ms(sim), next_end_ms(sim));
        if (tq_min(event_ms, sim->wake_ms) >= until_ms)
            return 0;
        if ((sim->wake_ms < event_ms ? play_wake(sim) : play_events(sim, event_ms)) != 0)
            return -1;
    }
}

static int answer_inquiry(const struct sim *sim, int64_t time_ms)
{
    const struct tq_inquiry *inquiry = &sim->replay->inquiry;
    struct tq_state *state = tq_sched_export(sim->sched, sim->err);
    if (!state)
        return -1;
    state->now_ms = time_ms;
    struct tq_waiting waiting = { 0 };
    int status =
        tq_explain_waiting(&sim->replay->config->site, &sim->policy, state, &waiting, sim->err);
    if (status == 0)
        status = inquiry->answer(inquiry->self, state, &waiting, sim->err);
    free(waiting.jobs);
    tq_state_destroy(state);
    return status;
}

static int play(struct sim *sim)
{
    for (size_t i = 0; i < sim->replay->inquiry.time_count; i++) {
        int64_t time_ms = sim->replay->inquiry.times_ms[i];
        if (play_until(sim, time_ms + 1) != 0 || answer_inquiry(sim, time_ms) != 0)
            return -1;
    }
    if (play_until(sim, TQ_NEVER_MS) != 0 ||
        (sim->checker && tq_checker_finish(sim->checker, sim->err) != 0))
        return -1;
    if (sim->now.waiting > 0)
        return tq_failure(sim->err, "the policy left %zu jobs waiting on an empty cluster",
                          sim->now.waiting);
    return 0;
}

int64_t tq_replay_epoch_ms(const struct tq_trace *trace, const struct tq_config *config)
{
    int64_t epoch_ms = tq_trace_epoch_ms(trace, config->epoch_ms);
    return epoch_ms != TQ_NO_TIME ? epoch_ms : 0;
}

static int prepare(struct sim *sim)
{
    const struct tq_config *config = sim->replay->config;
    sim->policy = config->policy;
    if (config->policy.rules) {
        sim->rules = *config->policy.rules;
        sim->rules.epoch_ms = tq_replay_epoch_ms(sim->trace, config);
        sim->policy.rules = &sim->rules;
    }
    if (tq_unlisted_find(&sim->unlisted, sim->trace, config, sim->err) != 0)
        return -1;
    sim->sched = tq_sched_create(&config->site, &sim->policy, sim->err);
    if (!sim->sched)
        return -1;
    if (sim->replay->check)
        sim->checker = tq_checker_create(sim->trace, config);
    if ((sim->replay->check && !sim->checker) ||
        !tq_speeds_init(&sim->speeds, &config->site, sim->trace))
        return tq_out_of_memory(sim->err);
    return 0;
}

int tq_simulate(const struct tq_replay *replay, struct tq_error *err)
{
    struct sim sim = {
        .replay = replay, .trace = replay->trace, .err = err, .wake_ms = TQ_NEVER_MS
    };
    int result = prepare(&sim) != 0 ? -1 : play(&sim);
    tq_checker_destroy(sim.checker);
    tq_sched_destroy(sim.sched);
    tq_speeds_free(&sim.speeds);
    free(sim.unlisted.by_text);
    free(sim.attempts.items);
    free(sim.spare_slots.items);
    free(sim.ends.items);
    free(sim.ending.items);
    return result;
}
