/* The mirror's jobs and nodes, as the facts from which a core is built. */
#include <stdlib.h>

#include "live/slurm/mirror_parts.h"
#include "live/slurm/mirror_seats.h"
#include "live/slurm/spelling.h"

struct builder {
    const struct tq_mirror *mirror;
    const struct tq_deployment *deployment;
    enum tq_mirror_view view;
    struct tq_arena *arena;
    struct tq_state *state; /* whose flows are as the mirror's jobs, until the last step */
    struct tq_seating seating;
    struct tq_error *err;
};

static int64_t in_the_past(const struct builder *builder, int64_t time_ms)
{
    int64_t now_ms = builder->mirror->now_ms;
    return time_ms == TQ_NO_TIME ? now_ms : tq_min(tq_max(time_ms, 0), now_ms);
}

/* NULL without memory. */
static struct tq_job_spec *spec_of(const struct builder *builder, const struct tq_mirror_job *job)
{
    struct tq_job_spec *spec = tq_arena_copy(builder->arena, job->spec, sizeof *spec);
    struct tq_task_spec *task = tq_arena_copy(builder->arena, job->spec->tasks, sizeof *task);
    if (!spec || !task)
        return NULL;
    spec->tasks = task;
    /* Each member of an array takes its own turn. */
    spec->gives_back = true;
    if (job->running_count + job->waiting_count > 1)
        task->sweep = (struct tq_sweep){ 0, job->running_count + job->waiting_count - 1, 1 };
    if (builder->view == TQ_MIRROR_ALL_QUEUED) {
        spec->is_held = false;
        spec->hold_until_ms = 0;
        return spec;
    }
    if (task->sweep.step)
        task->most_running = job->listed->details.array_throttle;
    spec->after = job->after;
    spec->after_count = job->after_count;
    return spec;
}

static bool add_flow(struct builder *builder, const struct tq_mirror_job *job)
{
    struct tq_flow_fact *flow = &builder->state->flows[builder->state->flow_count++];
    *flow = (struct tq_flow_fact){
        .id = job->id,
        .spec = spec_of(builder, job),
        .credentials = job->credentials,
        .tasks = tq_arena_alloc(builder->arena, sizeof *flow->tasks),
        .instances = tq_arena_alloc(builder->arena, job->running_count * sizeof *flow->instances),
    };
    if (!flow->spec || !flow->tasks || !flow->instances)
        return false;
    int64_t now_ms = builder->mirror->now_ms;
    flow->progress = (struct tq_flow_progress){
        .priority =
            builder->view == TQ_MIRROR_IN_SLURMS_ORDER ? job->matched_priority : job->priority,
        .submit_ms = job->listed ? in_the_past(builder, job->listed->submit_ms) : now_ms,
        .eligible_ms = job->listed ? in_the_past(builder, job->listed->accrue_ms) : now_ms,
        .first_start_ms = TQ_NO_TIME,
        .is_held = flow->spec->is_held,
        .hold_until_ms = flow->spec->hold_until_ms > now_ms ? flow->spec->hold_until_ms : 0,
        .turned_away_since_ms = TQ_NO_TIME,
    };
    /* Each is taken off once it is seated. */
    flow->tasks->next_fresh = flow->tasks->finished = job->running_count;
    flow->tasks->has_started = flow->tasks->has_entered = job->running_count > 0;
    return true;
}

/* On the seating's runs. NULL without memory. */
static struct tq_instance_fact *add_instance(struct builder *builder, struct tq_flow_fact *flow,
                                             uint32_t number, int64_t start_ms, int64_t limit_ms)
{
    struct tq_instance_fact *instance = &flow->instances[flow->instance_count++];
    size_t count = builder->seating.runs.count;
    *instance = (struct tq_instance_fact){
        .progress = { .number = number, .phase = TQ_PHASE_RUNNING, .attempts = 1 },
        .seat = { start_ms, limit_ms, limit_ms,
                  tq_arena_copy(builder->arena, builder->seating.runs.items,
                                count * sizeof(struct tq_run)),
                  count },
        .has_own_request = true,
        .request = tq_seated_request(&builder->seating),
    };
    flow->tasks->finished--;
    if (flow->progress.first_start_ms == TQ_NO_TIME || start_ms < flow->progress.first_start_ms)
        flow->progress.first_start_ms = start_ms;
    return instance->seat.runs ? instance : NULL;
}

/* From its start, or from its resumption while it is suspended. Slurm's end allows for earlier
 * suspensions. */
static int64_t time_allowed_ms(const struct tq_slurm_listed_job *job, int64_t start_ms)
{
    if (job->limit_ms == TQ_UNLIMITED_MS || job->limit_ms <= 0)
        return TQ_UNLIMITED_MS;
    if (job->stage == TQ_SLURM_SUSPENDED)
        return tq_max(job->limit_ms - tq_max(job->ran_ms, 0), 1);
    return job->end_ms > start_ms ? job->end_ms - start_ms : job->limit_ms;
}

static void suspend(struct tq_instance_progress *progress, const struct tq_slurm_listed_job *job)
{
    progress->is_suspended = true;
    progress->ran_ms = tq_min(tq_max(job->ran_ms, 0), TQ_LAST_TIME_MS);
    if (!tq_slurm_is_set_aside(job))
        return;
    /* The core resumes every suspended instance but one that is stopping. */
    progress->phase = TQ_PHASE_STOPPING;
    progress->stop_outcome = TQ_OUTCOME_CANCELLED;
    progress->stop_ms = TQ_NEVER_MS;
}

static int seat_row(struct builder *builder, size_t row)
{
    const struct tq_mirror *mirror = builder->mirror;
    const struct tq_slurm_listed_job *job = &mirror->listing.jobs[row];
    struct tq_mirror_place place = mirror->places[row];
    if (tq_seat_listed(&builder->seating, job, builder->err) != 0)
        return builder->err->kind == TQ_ERROR_INPUT ? 0 : -1;
    if (builder->seating.runs.count == 0)
        return 0;
    int64_t start_ms = in_the_past(builder, job->start_ms);
    struct tq_instance_fact *instance =
        add_instance(builder, &builder->state->flows[place.job - mirror->jobs], place.instance,
                     start_ms, time_allowed_ms(job, start_ms));
    if (instance && job->stage == TQ_SLURM_SUSPENDED)
        suspend(&instance->progress, job);
    return instance ? 0 : tq_out_of_memory(builder->err);
}

/* The longest that any job on the node may run. */
static int64_t longest_limit_ms(const struct tq_rules *rules, const char *partitions)
{
    int64_t longest_ms = 0;
    for (size_t at = 0; at < rules->queue_count; at++) {
        const struct tq_service *queue = &rules->queues[at].service;
        int64_t most_ms = queue->bounds.most_limit_ms;
        if (tq_slurm_lists(tq_log_span(partitions), queue->name))
            longest_ms = tq_max(longest_ms, most_ms ? most_ms : TQ_UNLIMITED_MS);
    }
    return longest_ms ? longest_ms : TQ_UNLIMITED_MS;
}

static int seat_hidden(struct builder *builder, const struct tq_mirror_job *job)
{
    if (tq_seat_the_rest(&builder->seating, job->node->name, builder->err) != 0)
        return -1;
    return builder->seating.runs.count == 0 ||
                   add_instance(
                       builder, &builder->state->flows[job - builder->mirror->jobs], 0,
                       builder->mirror->now_ms,
                       longest_limit_ms(builder->deployment->policy.rules, job->node->partitions))
               ? 0
               : tq_out_of_memory(builder->err);
}

static int seat_all(struct builder *builder)
{
    const struct tq_mirror *mirror = builder->mirror;
    for (enum tq_slurm_stage stage = TQ_SLURM_RUNNING; stage <= TQ_SLURM_SUSPENDED; stage++)
        for (size_t row = 0; row < mirror->listing.job_count; row++)
            if (mirror->listing.jobs[row].stage == stage && mirror->places[row].job &&
                seat_row(builder, row) != 0)
                return -1;
    for (size_t at = 0; at < mirror->job_count; at++)
        if (mirror->jobs[at].node && seat_hidden(builder, &mirror->jobs[at]) != 0)
            return -1;
    return 0;
}

static void drop_unseated(struct builder *builder)
{
    struct tq_state *state = builder->state;
    size_t kept = 0;
    for (size_t at = 0; at < state->flow_count; at++)
        if (state->flows[at].instance_count + builder->mirror->jobs[at].waiting_count > 0)
            state->flows[kept++] = state->flows[at];
    state->flow_count = kept;
}

/* A window of maintenance is among the site's reservations, unless those are hidden. */
static void add_nodes(struct builder *builder)
{
    const struct tq_mirror *mirror = builder->mirror;
    struct tq_state *state = builder->state;
    for (size_t at = 0; at < mirror->listing.node_count; at++) {
        const struct tq_slurm_listed_node *node = &mirror->listing.nodes[at];
        bool is_reserved = node->is_in_maintenance && !mirror->hides_reservations;
        struct tq_node_fact fact = { .health = is_reserved ? TQ_HEALTHY : node->health,
                                     .power = node->power,
                                     .idle_since_ms = mirror->now_ms };
        if (tq_find_node(builder->deployment->config, node->name, &fact.node))
            state->nodes[state->node_count++] = fact;
    }
}

int tq_mirror_build_state(const struct tq_mirror *mirror, const struct tq_deployment *deployment,
                          enum tq_mirror_view view, struct tq_live_snapshot *snapshot,
                          struct tq_error *err)
{
    struct tq_state *state = &snapshot->state;
    struct builder builder = { mirror, deployment, view, &snapshot->arena, state, .err = err };
    *state = (struct tq_state){
        .now_ms = mirror->now_ms,
        .flows = tq_arena_alloc(builder.arena, mirror->job_count * sizeof *state->flows),
        .nodes = tq_arena_alloc(builder.arena, mirror->listing.node_count * sizeof *state->nodes),
        .has_life = true,
    };
    bool has_memory = tq_seating_init(&builder.seating, deployment->config, &mirror->listing) &&
                      state->flows && state->nodes;
    for (size_t at = 0; has_memory && at < mirror->job_count; at++)
        has_memory = add_flow(&builder, &mirror->jobs[at]);
    int status = has_memory ? seat_all(&builder) : tq_out_of_memory(err);
    tq_seating_free(&builder.seating);
    if (status == 0) {
        drop_unseated(&builder);
        add_nodes(&builder);
    }
    return status;
}
