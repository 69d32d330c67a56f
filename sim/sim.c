/* Sets a replay up, plays it between the inquiries, and takes it down. */
#include "sim/sim.h"

#include <stdlib.h>

#include "core/template.h"
#include "policies/registry.h"
#include "sim/happenings.h"
#include "sim/history.h"
#include "sim/loop.h"
#include "workloads/history.h"
#include "workloads/transform.h"

static int answer_inquiry(const struct tq_world *world, int64_t time_ms)
{
    const struct tq_inquiry *inquiry = &world->replay->inquiry;
    struct tq_state *state = tq_sched_export(world->sched, world->err);
    if (!state)
        return -1;
    state->now_ms = time_ms;
    struct tq_waiting waiting = { 0 };
    int status =
        tq_examine_waiting(world->groups.site, &world->policy, state, &waiting, world->err);
    if (status == 0)
        status = inquiry->answer(inquiry->self, state, &waiting, world->err);
    free(waiting.jobs);
    tq_sched_destroy(waiting.core);
    tq_state_destroy(state);
    return status;
}

static int play(struct tq_world *world)
{
    for (size_t i = 0; i < world->replay->inquiry.time_count; i++) {
        int64_t time_ms = world->replay->inquiry.times_ms[i];
        if (tq_play_until(world, time_ms + 1) != 0 || answer_inquiry(world, time_ms) != 0)
            return -1;
    }
    if (tq_play_until(world, TQ_NEVER_MS) != 0 ||
        (world->checker && tq_checker_finish(world->checker, world->err) != 0))
        return -1;
    if (world->now.waiting > 0)
        return tq_failure(world->err, "the policy left %zu jobs waiting on an empty cluster",
                          world->now.waiting);
    return 0;
}

int64_t tq_replay_epoch_ms(const struct tq_trace *trace, const struct tq_config *config)
{
    int64_t epoch_ms = tq_trace_epoch_ms(trace, config->epoch_ms);
    return epoch_ms != TQ_NO_TIME ? epoch_ms : 0;
}

bool tq_replay_vouches_for(const struct tq_trace *trace, const struct tq_config *config,
                           const struct tq_trace_job *job)
{
    enum tq_record_extent extent = tq_job_extent(trace, job);
    bool has_run = extent == TQ_RECORD_FINISHED || extent == TQ_RECORD_RUNNING;
    return tq_job_ran_ms(trace, job) > 0 || (tq_replay_admits(trace, config) && has_run);
}

static bool has_filters(const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->template_count; i++)
        if (rules->templates[i].filter)
            return true;
    return rules->filter != NULL;
}

static void choose_policy(struct tq_world *world)
{
    const struct tq_rules *given = world->config->policy.rules;
    world->policy = world->config->policy;
    world->policy.overrun = tq_replay_overrun(world->trace, world->config);
    if (!given && world->is_plain)
        return;
    world->rules = given ? *given : tq_default_rules();
    world->rules.epoch_ms = tq_replay_epoch_ms(world->trace, world->config);
    world->rules.vouches_for_accepted = tq_replay_admits(world->trace, world->config);
    world->policy.rules = &world->rules;
    world->has_filters = has_filters(&world->rules);
}

static int prepare_changes(struct tq_world *world)
{
    const struct tq_trace *trace = world->trace;
    if (tq_agenda_init(&world->agenda, trace, world->config, world->err) != 0)
        return -1;
    if (!tq_fates_init(&world->fates, trace->jobs.count) ||
        !tq_nodes_init(&world->nodes, &world->config->site) ||
        !tq_failures_init(&world->failures, world->config,
                          tq_max(world->submit_ms, trace->true_start_ms)) ||
        (world->config->has_feedback &&
         !(world->feedback = tq_feedback_create(trace, &world->agenda))))
        return tq_out_of_memory(world->err);
    tq_impasse_init(&world->impasse, &world->rules);
    tq_happenings_look_ahead(world);
    return 0;
}

static int prepare_history(struct tq_world *world)
{
    return tq_arrivals_init(&world->arrivals, world->trace, world->feedback)
               ? tq_history_look_ahead(world)
               : tq_out_of_memory(world->err);
}

static int prepare_checker(struct tq_world *world)
{
    if (!(world->checker = tq_checker_create(world->trace, world->config)))
        return tq_out_of_memory(world->err);
    if (world->groups.named)
        tq_checker_regroup(world->checker, world->groups.site);
    return 0;
}

static int prepare(struct tq_world *world)
{
    choose_policy(world);
    if (tq_unlisted_find(&world->unlisted, world->trace, world->config, world->err) != 0 ||
        tq_groups_init(&world->groups, world->trace, world->config, world->err) != 0 ||
        tq_submitter_init(world) != 0 ||
        !(world->sched = tq_sched_create(world->groups.site, &world->policy, world->err)) ||
        (!world->is_plain && prepare_changes(world) != 0) ||
        (world->has_history && prepare_history(world) != 0))
        return -1;
    if (!tq_speeds_init(&world->speeds, world->groups.site, world->trace))
        return tq_out_of_memory(world->err);
    if (world->has_filters || world->agenda.has_moves)
        tq_speeds_ignore_features(&world->speeds, world->groups.site, world->trace);
    if (world->replay->check && prepare_checker(world) != 0)
        return -1;
    world->is_watched = world->checker || world->replay->watch.stepped;
    return tq_hearers_init(&world->hearers, world->replay, world->checker)
               ? 0
               : tq_out_of_memory(world->err);
}

static void take_down(struct tq_world *world)
{
    tq_hearers_free(&world->hearers);
    tq_checker_destroy(world->checker);
    tq_sched_destroy(world->sched);
    tq_attempts_free(&world->attempts);
    tq_submitter_free(&world->submitter);
    tq_speeds_free(&world->speeds);
    free(world->unlisted.by_text);
    tq_groups_free(&world->groups);
    tq_arrivals_free(&world->arrivals);
    tq_feedback_destroy(world->feedback);
    tq_fates_free(&world->fates);
    tq_nodes_free(&world->nodes);
    tq_agenda_free(&world->agenda);
    tq_failures_free(&world->failures);
    tq_credential_store_free(&world->credentials);
}

int tq_simulate(const struct tq_replay *replay, struct tq_error *err)
{
    struct tq_world world = { .replay = replay,
                              .trace = replay->trace,
                              .config = replay->config,
                              .err = err,
                              .is_plain = tq_replay_is_plain(replay->trace, replay->config),
                              .has_history = tq_trace_has_history(replay->trace),
                              .wake_ms = TQ_NEVER_MS,
                              .happening_ms = TQ_NEVER_MS };
    int status = prepare(&world) != 0 ? -1 : play(&world);
    take_down(&world);
    return status;
}
