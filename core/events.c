#include "core/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/admission.h"
#include "core/attempt.h"
#include "core/base/fetch.h"
#include "core/cancellation.h"
#include "core/footholds.h"
#include "core/found.h"
#include "core/intake.h"
#include "core/modification.h"
#include "core/progress.h"

/* Nothing has touched these since the job started, and its end reads them all. */
__attribute__((always_inline)) static inline void fetch_for_end(const struct tq_life *life,
                                                                const struct tq_job *job)
{
    tq_fetch(job, sizeof *job);
    if (job->state != TQ_JOB_RUNNING)
        return;
    uint32_t node = job->runs.items[0].node;
    tq_fetch(&life->view->cluster.nodes[node], sizeof(struct tq_node));
    __builtin_prefetch(job->owner);
    __builtin_prefetch(job->in_time.parent);
    if (!life->tenants)
        return;
    __builtin_prefetch(&life->tenants[node]);
    __builtin_prefetch(job->places.items);
    __builtin_prefetch(job->in_queue.parent);
}

static int on_end(struct tq_life *life, const struct tq_event *event, struct tq_error *err)
{
    enum tq_outcome outcome = event->outcome;
    struct tq_job *plain = tq_jobs_find(&life->view->jobs, event->job);
    if (plain)
        fetch_for_end(life, plain);
    bool runs_plainly = plain && plain->state == TQ_JOB_RUNNING && !event->task && !event->instance;
    if (outcome >= TQ_OUTCOME_REJECTED)
        return tq_bad_input(err, "job %" PRIu64 " cannot end with that outcome", event->job);
    if (runs_plainly && outcome != TQ_OUTCOME_PREEMPTED && outcome != TQ_OUTCOME_NODE_FAILED) {
        bool wants_finish = plain->wants_finish;
        tq_forget(life->sched, plain);
        tq_life_job_finished(life, event->job, outcome, wants_finish);
        return 0;
    }
    struct tq_flow *flow =
        runs_plainly ? tq_flow_adopt(life, plain) : tq_flow_find(life, event->job);
    struct tq_instance *instance =
        flow ? tq_instance_find(flow, event->task, event->instance) : NULL;
    if (life->view->out_of_memory)
        return 0;
    if (!instance || instance->progress.phase == TQ_PHASE_DUE)
        return tq_bad_input(err, "job %" PRIu64 " cannot end: it is not running", event->job);
    tq_attempt_end(life, instance, outcome);
    return 0;
}

static int on_job_event(struct tq_life *life, const struct tq_event *event, struct tq_error *err)
{
    static const char *const verbs[] = { [TQ_EVENT_CANCEL] = "cancelled",
                                         [TQ_EVENT_HOLD] = "held",
                                         [TQ_EVENT_RELEASE] = "released",
                                         [TQ_EVENT_REQUEUE] = "requeued" };
    if (event->kind == TQ_EVENT_HOLD && (event->until_ms < 0 || event->until_ms > TQ_LAST_TIME_MS))
        return tq_bad_input(err, "job %" PRIu64 ": the end of its hold is out of range",
                            event->job);
    struct tq_flow *flow = tq_flow_of_id(life, event->job);
    if (!flow && !life->view->out_of_memory &&
        tq_untold_outcome(life, event->job) == TQ_OUTCOME_UNKNOWN)
        return tq_bad_input(err, "job %" PRIu64 " cannot be %s: it is not known", event->job,
                            verbs[event->kind]);
    if (!flow)
        return 0;
    if (event->kind == TQ_EVENT_CANCEL)
        tq_flow_end(life, flow, TQ_OUTCOME_CANCELLED, TQ_REASON_CANCELLED, NULL);
    else if (event->kind == TQ_EVENT_HOLD)
        tq_flow_hold(life, flow, event->until_ms);
    else if (event->kind == TQ_EVENT_RELEASE)
        tq_flow_release(life, flow);
    else
        tq_flow_requeue(life, flow, TQ_REASON_REQUEUED, false);
    return 0;
}

static bool is_on(const struct tq_job *job, uint32_t node)
{
    return tq_runs_use_node(job->runs.items, job->runs.count, node);
}

/* What has yet to start on a node that closes goes back to wait. It may still be released, unless
 * it is down. */
static void withdraw_from(struct tq_life *life, uint32_t node, bool is_down)
{
    for (struct tq_link *link = life->due.first; link && !life->view->out_of_memory;) {
        struct tq_instance *instance = TQ_OWNER(link, struct tq_instance, among_due);
        struct tq_key key = link->key;
        if (is_on(instance->job, node) && tq_instance_is_ordinary(instance))
            tq_instance_withdraw(life, instance);
        else if (is_on(instance->job, node) && is_down)
            tq_footholds_abandon(life, instance);
        link = tq_tree_first_after(&life->due, key);
    }
}

static void pick_if_on(struct tq_life *life, struct tq_job *job, uint32_t node,
                       struct tq_heap *in_order)
{
    if (is_on(job, node) && tq_flow_adopt(life, job))
        tq_view_had_memory(
            life->view,
            tq_heap_push(in_order,
                         (struct tq_key){ job->task->flow->number, job->instance->link.key.minor },
                         job->slot));
}

static void stop_all_on(struct tq_life *life, uint32_t node)
{
    const struct tq_stop stop = { .reason = TQ_REASON_NODE_DOWN,
                                  .outcome = TQ_OUTCOME_NODE_FAILED };
    struct tq_view *view = life->view;
    struct tq_heap in_order = { 0 };
    for (struct tq_link *link = view->running.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        struct tq_job *job = tq_job_in_time(link);
        pick_if_on(life, job->suspended ? job->suspended : job, node, &in_order);
    }
    while (in_order.count > 0 && !view->out_of_memory)
        tq_attempt_stop(life, view->jobs.records.items[tq_heap_pop(&in_order)]->instance, &stop);
    free(in_order.items);
}

static int on_node_event(struct tq_life *life, const struct tq_event *event, struct tq_error *err)
{
    if (event->node >= life->view->cluster.node_count)
        return tq_bad_input(err, "the site has no node number %" PRIu32, event->node);
    struct tq_node_state state = life->nodes.states[event->node];
    if (event->kind == TQ_EVENT_NODE_BOOTED && state.power == TQ_POWER_OFF)
        return tq_bad_input(err, "node number %" PRIu32 " was not booting", event->node);
    if (event->kind == TQ_EVENT_NODE_BOOTED)
        state.power = TQ_POWER_ON;
    else if (event->kind == TQ_EVENT_NODE_UP)
        state.health = TQ_HEALTHY;
    else
        state.health = event->kind == TQ_EVENT_NODE_DOWN ? TQ_DOWN : TQ_DRAINED;
    tq_node_set_state(life, event->node, state);
    if (state.health != TQ_HEALTHY)
        withdraw_from(life, event->node, state.health == TQ_DOWN);
    if (event->kind == TQ_EVENT_NODE_DOWN)
        stop_all_on(life, event->node);
    return 0;
}

static int dispatch(struct tq_life *life, const struct tq_event *event, struct tq_error *err)
{
    switch (event->kind) {
    case TQ_EVENT_SUBMIT:
        return tq_check_new_id(life->sched, event->job, err) != 0
                   ? -1
                   : tq_intake(life, event->job, &event->submission, err);
    case TQ_EVENT_END:
        return on_end(life, event, err);
    case TQ_EVENT_CANCEL:
    case TQ_EVENT_HOLD:
    case TQ_EVENT_RELEASE:
    case TQ_EVENT_REQUEUE:
        return on_job_event(life, event, err);
    case TQ_EVENT_MODIFY:
        return tq_modify(life, event->job, &event->submission, err);
    case TQ_EVENT_CANCEL_INSTANCES:
        return tq_cancel_instances(life, event, err);
    case TQ_EVENT_FOUND_RUNNING:
        return tq_take_over_waiting(life, event->job, event->submission.hosts, err);
    default:
        return on_node_event(life, event, err);
    }
}

int tq_events_apply(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    if (event->kind > TQ_EVENT_FOUND_RUNNING)
        return tq_bad_input(err, "unknown kind of event: %d", (int)event->kind);
    if (!sched->view.policy.rules)
        return tq_bad_input(err, "structure, holds and changes to nodes need a policy with rules");
    if (!tq_life_begin(sched))
        return tq_out_of_memory(err);
    struct tq_life *life = sched->view.life;
    tq_life_forget_messages(life);
    if (dispatch(life, event, err) != 0) {
        life->filtering.orders.count = 0;
        return -1;
    }
    tq_progress_review(life);
    return 0;
}
