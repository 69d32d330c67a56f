#include "core/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/core.h"

void tq_state_destroy(struct tq_state *state)
{
    if (!state)
        return;
    for (size_t i = 0; i < state->job_count; i++) {
        free((char *)state->jobs[i].request.features);
        free((struct tq_run *)state->jobs[i].runs);
    }
    free(state->jobs);
    free(state);
}

static bool export_job(const struct tq_view *view, const struct tq_job *job,
                       struct tq_job_fact *fact)
{
    *fact = (struct tq_job_fact){ .id = job->id,
                                  .request = job->shape->request,
                                  .submit_ms = job->submit_ms,
                                  .limit_ms = job->limit_ms,
                                  .priority = job->priority,
                                  .is_running = job->state == TQ_JOB_RUNNING,
                                  .start_ms = TQ_NO_TIME };
    if (fact->request.features && !(fact->request.features = strdup(fact->request.features)))
        return false;
    if (job->start_ms == TQ_NO_TIME || !(fact->is_running || view->policy.backfill->keeps_promises))
        return true;
    struct tq_run *runs = calloc(job->runs.count, sizeof *runs);
    if (!runs)
        return false;
    fact->start_ms = job->start_ms;
    fact->runs = memcpy(runs, job->runs.items, job->runs.count * sizeof *runs);
    fact->run_count = job->runs.count;
    return true;
}

static bool export_jobs(const struct tq_view *view, struct tq_state *state)
{
    const struct tq_jobs *jobs = &view->jobs;
    struct tq_heap by_number = { 0 };
    bool had_memory = (state->jobs = calloc(jobs->by_id.count + 1, sizeof *state->jobs));
    for (size_t slot = 0; had_memory && slot < jobs->records.count; slot++) {
        const struct tq_job *job = jobs->records.items[slot];
        if (job->state != TQ_JOB_UNUSED)
            had_memory = tq_heap_push(&by_number, (struct tq_key){ job->number, 0 }, slot);
    }
    while (had_memory && by_number.count > 0)
        had_memory = export_job(view, jobs->records.items[tq_heap_pop(&by_number)],
                                &state->jobs[state->job_count++]);
    free(by_number.items);
    return had_memory;
}

struct tq_state *tq_sched_export(const struct tq_sched *sched, struct tq_error *err)
{
    const struct tq_view *view = &sched->view;
    struct tq_state *state = view->out_of_memory ? NULL : calloc(1, sizeof *state);
    if (state && export_jobs(view, state)) {
        state->now_ms = view->now_ms;
        state->left_since_pass = view->left_since_pass;
        return state;
    }
    tq_state_destroy(state);
    (void)tq_out_of_memory(err);
    return NULL;
}

static bool is_sound(const struct tq_run *run, const struct tq_node_class *node_class)
{
    const struct tq_resources least = { { [TQ_MILLICORES] = 1 } };
    size_t device_count = tq_device_count(node_class);
    if (!tq_room_covers(run->held.of, &least) ||
        !tq_room_covers(node_class->capacity.of, &run->held) ||
        (device_count < TQ_MAX_GPUS_PER_NODE && run->devices >> device_count))
        return false;
    int64_t on_devices = 0;
    for (uint64_t rest = run->devices; rest; rest &= rest - 1)
        on_devices += tq_run_gpu_share(run);
    return on_devices == run->held.of[TQ_MILLIGPUS];
}

static bool suits(const struct tq_shape *shape, const struct tq_node *node,
                  const struct tq_run *run)
{
    return tq_shape_can_use(shape, node->class_index) && is_sound(run, node->node_class) &&
           (!shape->request.exclusive || tq_room_covers(run->held.of, &node->node_class->capacity));
}

/* Whether the runs lie in order on nodes that suit the job, and fit there: now, or else
 * when empty. */
static bool runs_fit(const struct tq_cluster *cluster, const struct tq_shape *shape,
                     const struct tq_job_fact *fact)
{
    int64_t room[TQ_MAX_ROOM_WIDTH] = { 0 };
    for (size_t i = 0; i < fact->run_count; i++) {
        const struct tq_run *run = &fact->runs[i];
        if (run->node >= cluster->node_count || (i > 0 && run->node < run[-1].node))
            return false;
        const struct tq_node *node = &cluster->nodes[run->node];
        size_t width = tq_room_width(node->node_class);
        if (!suits(shape, node, run))
            return false;
        if (i == 0 || run->node != run[-1].node) {
            tq_room_fill(room, node->node_class);
            if (fact->is_running)
                memcpy(room, node->room, width * sizeof *room);
        }
        tq_room_apply(room, run, TQ_TAKE);
        for (size_t at = 0; at < width; at++)
            if (room[at] < 0)
                return false;
    }
    return fact->run_count > 0;
}

static int restore_job(struct tq_sched *sched, const struct tq_job_fact *fact, struct tq_error *err)
{
    struct tq_view *view = &sched->view;
    const struct tq_backfill *backfill = view->policy.backfill;
    struct tq_submission submission = { .request = &fact->request,
                                        .limit_ms = fact->limit_ms,
                                        .priority = fact->priority };
    struct tq_job *job;
    enum tq_reason rejection;
    if (tq_sched_admit(sched, fact->id, &submission, &job, &rejection, err) != 0)
        return -1;
    if (!job)
        return tq_bad_input(err, "job %" PRIu64 ": %s", fact->id, tq_reason_text(rejection));
    job->submit_ms = fact->submit_ms;
    bool has_runs = fact->is_running || (backfill->keeps_promises && fact->start_ms != TQ_NO_TIME);
    if (has_runs &&
        (fact->start_ms < 0 || fact->start_ms > (fact->is_running ? view->now_ms : TQ_NEVER_MS)))
        return tq_bad_input(err, "job %" PRIu64 ": its start is out of range", fact->id);
    has_runs = has_runs && runs_fit(&view->cluster, job->shape, fact);
    if (fact->is_running && !has_runs)
        return tq_bad_input(err, "job %" PRIu64 " does not fit on its nodes", fact->id);
    if (has_runs) {
        if (!tq_job_set_runs(job, fact->runs, fact->run_count))
            return tq_out_of_memory(err);
        job->start_ms = fact->start_ms;
    }
    if (fact->is_running)
        tq_view_occupy(view, job);
    else
        tq_queue_add(&view->queue, job);
    if (backfill->job_restored)
        backfill->job_restored(sched->backfill, job);
    return view->out_of_memory ? tq_out_of_memory(err) : 0;
}

struct tq_sched *tq_sched_restore(const struct tq_site *site, const struct tq_policy *policy,
                                  const struct tq_state *state, struct tq_error *err)
{
    if (state->now_ms < 0 || state->now_ms > TQ_LAST_TIME_MS) {
        (void)tq_bad_input(err, "the state's time is out of range");
        return NULL;
    }
    struct tq_sched *sched = tq_sched_create(site, policy, err);
    if (!sched)
        return NULL;
    sched->view.now_ms = state->now_ms;
    sched->view.left_since_pass = state->left_since_pass;
    for (size_t i = 0; i < state->job_count; i++) {
        if (restore_job(sched, &state->jobs[i], err) != 0) {
            tq_sched_destroy(sched);
            return NULL;
        }
    }
    return sched;
}
