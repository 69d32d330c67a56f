/* A forecast takes up what is under way by carrying out the decisions that would have begun it. */
#include <stdlib.h>

#include "config/arena.h"
#include "live/forecast_world.h"

static bool add_job(struct tq_forecast_world *world, uint64_t id,
                    const struct tq_credentials *credentials, const struct tq_job_spec *spec)
{
    struct tq_forecast *forecast = world->forecast;
    bool is_awaited = world->query->subject_count == 0;
    world->awaited_count += is_awaited;
    world->rows[forecast->job_count] = (struct tq_forecast_row){ spec, is_awaited };
    forecast->jobs[forecast->job_count++] =
        (struct tq_job_forecast){ { .job = id }, credentials, TQ_NO_TIME,
                                  TQ_NO_TIME,    TQ_NO_TIME,  .refusal = TQ_REASON_COUNT };
    return tq_table_add(&forecast->by_id, id, forecast->job_count);
}

static bool list_jobs(struct tq_forecast_world *world, const struct tq_state *state)
{
    struct tq_forecast *forecast = world->forecast;
    size_t room = state->job_count + state->flow_count + 1;
    forecast->jobs = calloc(room, sizeof *forecast->jobs);
    world->rows = calloc(room, sizeof *world->rows);
    bool had_memory = forecast->jobs && world->rows;
    for (size_t i = 0; had_memory && i < state->job_count; i++)
        had_memory = add_job(world, state->jobs[i].id, &state->jobs[i].credentials, NULL);
    for (size_t i = 0; had_memory && i < state->flow_count; i++)
        had_memory =
            add_job(world, state->flows[i].id, &state->flows[i].credentials, state->flows[i].spec);
    for (size_t i = 0; had_memory && i < world->query->subject_count; i++) {
        struct tq_job_forecast *job = tq_forecast_of(forecast, world->query->subjects[i].job);
        if (job) {
            job->subject = world->query->subjects[i];
            world->rows[job - forecast->jobs].is_awaited = true;
            world->awaited_count++;
        }
    }
    return had_memory;
}

/* What has outlived its prediction runs to its limit, and what has outlived that ends now. */
static int64_t time_left_ms(const struct tq_seat_fact *seat, int64_t ran_ms)
{
    int64_t length_ms = seat->planned_ms > ran_ms ? seat->planned_ms : seat->limit_ms;
    return length_ms == TQ_UNLIMITED_MS ? length_ms : tq_max(length_ms - ran_ms, 0);
}

static bool take_up(struct tq_forecast_world *world, size_t row,
                    const struct tq_instance_progress *progress, const struct tq_seat_fact *seat)
{
    struct tq_job_forecast *job = &world->forecast->jobs[row];
    struct tq_decision decision = {
        .kind = TQ_DECISION_START,
        .job = job->subject.job,
        .runs = seat->runs,
        .run_count = seat->run_count,
        .task = progress->task,
        .instance = progress->number,
        .planned_ms =
            time_left_ms(seat, progress->is_suspended ? 0 : world->now_ms - seat->start_ms),
        .deadline_ms = TQ_NEVER_MS,
    };
    bool had_memory = tq_forecast_start(world, row, &decision,
                                        progress->is_suspended ? TQ_NO_TIME : seat->start_ms);
    job->start_ms = TQ_NO_TIME;
    if (progress->is_suspended) {
        decision.kind = TQ_DECISION_SUSPEND;
        had_memory = had_memory && tq_forecast_carry_out(world, &decision);
    } else if (tq_forecast_concerns(world, row, progress->task, progress->number, 1) &&
               (job->running_since_ms == TQ_NO_TIME || seat->start_ms < job->running_since_ms)) {
        job->running_since_ms = seat->start_ms;
    }
    if (progress->phase != TQ_PHASE_STOPPING)
        return had_memory;
    /* The core has cut its limit to the notice that it was given, which is not its own end. */
    struct tq_slot *slot = &world->attempts.slots.items[world->attempts.slots.count - 1];
    slot->course.own_outcome = progress->stop_outcome;
    decision.kind = TQ_DECISION_STOP;
    decision.deadline_ms = progress->stop_ms;
    decision.outcome = progress->stop_outcome;
    return had_memory && tq_forecast_carry_out(world, &decision);
}

static bool take_up_plain(struct tq_forecast_world *world, size_t row,
                          const struct tq_job_fact *job)
{
    struct tq_seat_fact seat = { .start_ms = job->start_ms,
                                 .planned_ms = job->planned_ms,
                                 .limit_ms = job->limit_ms,
                                 .runs = job->runs,
                                 .run_count = job->run_count };
    return !job->is_running ||
           take_up(world, row, &(struct tq_instance_progress){ .phase = TQ_PHASE_RUNNING }, &seat);
}

static bool take_up_flow(struct tq_forecast_world *world, size_t row,
                         const struct tq_flow_fact *flow)
{
    tq_impasse_expect(&world->impasse, flow->progress.hold_until_ms);
    for (size_t i = 0; i < flow->instance_count; i++) {
        const struct tq_instance_fact *instance = &flow->instances[i];
        if (instance->progress.phase >= TQ_PHASE_RUNNING &&
            !take_up(world, row, &instance->progress, &instance->seat))
            return false;
    }
    return true;
}

static bool take_up_all(struct tq_forecast_world *world, const struct tq_state *state)
{
    bool had_memory = true;
    for (size_t i = 0; had_memory && i < state->job_count; i++)
        had_memory = take_up_plain(world, i, &state->jobs[i]);
    for (size_t i = 0; had_memory && i < state->flow_count; i++)
        had_memory = take_up_flow(world, state->job_count + i, &state->flows[i]);
    for (size_t i = 0; had_memory && i < state->node_count; i++)
        if (state->nodes[i].power == TQ_POWER_BOOTING)
            had_memory = tq_forecast_carry_out(
                world, &(struct tq_decision){ TQ_DECISION_BOOT, .node = state->nodes[i].node });
    return had_memory;
}

static bool needs_success_within_limit(const struct tq_forecast_world *world,
                                       const struct tq_dependency *dependency)
{
    size_t found = tq_table_get(&world->forecast->by_id, dependency->on);
    const struct tq_job_spec *other = found ? world->rows[found - 1].spec : NULL;
    return dependency->kind == TQ_AFTER_SUCCESS && other && other->limit_ms;
}

/* Tasks that each run to their limit overrun that of their whole job, as they seldom truly do. So
 * what waits for such a job's success waits for its end. False without memory. */
static bool forgive_timeouts(const struct tq_forecast_world *world, struct tq_flow_fact *flow,
                             struct tq_arena *arena)
{
    size_t count = flow->spec->after_count;
    if (count == 0)
        return true;
    struct tq_dependency *after = tq_arena_copy(arena, flow->spec->after, count * sizeof *after);
    if (!after || !(flow->spec = tq_arena_copy(arena, flow->spec, sizeof *flow->spec)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (needs_success_within_limit(world, &after[i]))
            after[i].kind = TQ_AFTER_END;
    flow->spec->after = after;
    return true;
}

/* The core is made to say when each job is over, whether or not its first driver had asked. */
static int restore(struct tq_forecast_world *world, const struct tq_policy *policy,
                   const struct tq_state *state)
{
    struct tq_state telling = *state;
    telling.has_life = true;
    telling.jobs = calloc(state->job_count + 1, sizeof *telling.jobs);
    telling.flows = calloc(state->flow_count + 1, sizeof *telling.flows);
    struct tq_arena arena = { 0 };
    bool had_memory = telling.jobs && telling.flows;
    for (size_t i = 0; had_memory && i < state->job_count; i++) {
        telling.jobs[i] = state->jobs[i];
        telling.jobs[i].wants_finish = true;
    }
    for (size_t i = 0; had_memory && i < state->flow_count; i++) {
        telling.flows[i] = state->flows[i];
        telling.flows[i].progress.wants_finish = true;
        had_memory = forgive_timeouts(world, &telling.flows[i], &arena);
    }
    if (had_memory)
        world->sched = tq_sched_restore(world->site, policy, &telling, world->err);
    else
        (void)tq_out_of_memory(world->err);
    tq_arena_free(&arena);
    free(telling.jobs);
    free(telling.flows);
    return world->sched ? 0 : -1;
}

int tq_forecast_begin(struct tq_forecast_world *world, const struct tq_policy *policy,
                      const struct tq_state *state)
{
    world->now_ms = state->now_ms;
    tq_impasse_init(&world->impasse, policy->rules);
    if (!list_jobs(world, state))
        return tq_out_of_memory(world->err);
    if (restore(world, policy, state) != 0)
        return -1;
    return take_up_all(world, state) ? 0 : tq_out_of_memory(world->err);
}
