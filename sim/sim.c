#include "sim/sim.h"

#include <stdlib.h>

#include "core/base/heap.h"
#include "sim/checker.h"

struct sim {
    const struct tq_replay *replay;
    const struct tq_trace *trace;
    struct tq_sched *sched;
    struct tq_checker *checker;
    struct tq_error *err;
    struct tq_sample now;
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

static int on_start(struct sim *sim, const struct tq_decision *start)
{
    const struct tq_trace_job *job = &sim->trace->jobs.items[start->job];
    int64_t natural_end_ms = sim->now.time_ms + job->runtime_ms;
    int64_t end_ms = tq_min(natural_end_ms, start->deadline_ms);
    size_t slot;
    if (!take_slot(sim, &slot) ||
        !tq_heap_push(&sim->ends, (struct tq_key){ end_ms, sim->start_count++ }, slot))
        return tq_out_of_memory(sim->err);
    struct tq_attempt *attempt = &sim->attempts.items[slot];
    *attempt = (struct tq_attempt){
        .row = start->job,
        .outcome = end_ms < natural_end_ms ? TQ_OUTCOME_TIMEOUT : TQ_OUTCOME_COMPLETED,
        .reason = start->reason,
        .eligible_ms = job->submit_ms,
        .start_ms = sim->now.time_ms,
        .end_ms = end_ms,
        .runs = start->runs,
        .run_count = start->run_count,
    };
    for (size_t i = 0; i < start->run_count; i++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            attempt->held.of[r] += start->runs[i].held.of[r];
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
    case TQ_DECISION_STOP:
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
    for (size_t i = 0; i < decisions.count; i++)
        if (carry_out(sim, &decisions.items[i]) != 0)
            return -1;
    return 0;
}

static int pass(struct sim *sim)
{
    return step(sim, &(struct tq_event){ .kind = TQ_EVENT_PASS, .time_ms = sim->now.time_ms });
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

static int submit_next(struct sim *sim)
{
    size_t row = sim->now.submitted++;
    const struct tq_trace_job *job = &sim->trace->jobs.items[row];
    struct tq_submission submission = { &sim->trace->requests.items[job->request],
                                        tq_trace_job_limit_ms(job), job->priority };
    sim->now.waiting++;
    return step(sim, &(struct tq_event){ TQ_EVENT_SUBMIT, job->submit_ms, row, submission });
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
    return step(sim, &(struct tq_event){
                         .kind = TQ_EVENT_END, .time_ms = attempt->end_ms, .job = attempt->row });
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

/* Lists the slots that end now. A job that ends at its limit was expected to, and goes at once. */
static int list_ending(struct sim *sim)
{
    sim->ending.count = 0;
    while (next_end_ms(sim) == sim->now.time_ms) {
        size_t slot = tq_heap_pop(&sim->ends);
        const struct tq_attempt *attempt = &sim->attempts.items[slot];
        int64_t limit_ms = tq_trace_job_limit_ms(&sim->trace->jobs.items[attempt->row]);
        bool is_at_limit = attempt->end_ms == attempt->start_ms + limit_ms;
        if (!TQ_PUSH(sim->ending, is_at_limit ? ALREADY_ENDED : slot))
            return tq_out_of_memory(sim->err);
        if (is_at_limit && end(sim, slot) != 0)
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

static int play(struct sim *sim)
{
    bool per_event = sim->replay->config->passes == TQ_PASSES_PER_EVENT;
    while ((sim->now.time_ms = tq_min(next_submit_ms(sim), next_end_ms(sim))) != TQ_NEVER_MS) {
        if ((per_event ? play_round_per_event(sim) : play_round(sim)) != 0)
            return -1;
        /* A job of zero length brings another round at this instant. */
        if (next_end_ms(sim) != sim->now.time_ms && report_instant(sim) != 0)
            return -1;
    }
    if (sim->checker && tq_checker_finish(sim->checker, sim->err) != 0)
        return -1;
    if (sim->now.waiting > 0)
        return tq_failure(sim->err, "the policy left %zu jobs waiting on an empty cluster",
                          sim->now.waiting);
    return 0;
}

int tq_simulate(const struct tq_replay *replay, struct tq_error *err)
{
    struct sim sim = { .replay = replay, .trace = replay->trace, .err = err };
    sim.sched = tq_sched_create(&replay->config->site, &replay->config->policy, err);
    if (!sim.sched)
        return -1;
    if (replay->check)
        sim.checker = tq_checker_create(replay->trace, replay->config);
    int result = replay->check && !sim.checker ? tq_out_of_memory(err) : play(&sim);
    tq_checker_destroy(sim.checker);
    tq_sched_destroy(sim.sched);
    free(sim.attempts.items);
    free(sim.spare_slots.items);
    free(sim.ends.items);
    free(sim.ending.items);
    return result;
}
