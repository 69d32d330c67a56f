#include "core/launch.h"

#include <string.h>

#include "core/attempt.h"
#include "core/footholds.h"
#include "core/heads.h"
#include "core/keep.h"
#include "core/progress.h"

void tq_launch_begin(struct tq_life *life, struct tq_job *job, enum tq_reason reason)
{
    struct tq_view *view = life->view;
    if (job->task) {
        view->is_interrupted = true;
        tq_view_had_memory(view, TQ_PUSH(life->unsettled, (struct tq_unsettled){ job, reason }));
        return;
    }
    tq_victims_add(life, job);
    tq_life_job_started(life, job->id);
}

static void plan_from(struct tq_life *life, struct tq_job *job, int64_t start_ms,
                      int64_t planned_ms)
{
    if (job->start_ms == start_ms && job->limit_ms == planned_ms)
        return;
    tq_unseat(life, job);
    job->start_ms = start_ms;
    job->limit_ms = planned_ms;
    tq_seat(life, job);
}

int64_t tq_instance_deadline_ms(const struct tq_life *life, const struct tq_instance *instance)
{
    const struct tq_job *job = instance->job;
    const struct tq_flow *flow = instance->task->flow;
    bool has_own =
        life->view->policy.overrun == TQ_OVERRUN_KILL && job->hard_limit_ms != TQ_UNLIMITED_MS;
    return tq_min(has_own ? job->start_ms + job->hard_limit_ms : TQ_NEVER_MS,
                  instance->task == flow->release ? TQ_NEVER_MS : tq_flow_deadline_ms(life, flow));
}

/* Its nodes are prepared, so that no longer adds to its planned time. */
static int64_t planned_once_running_ms(const struct tq_instance *instance)
{
    const struct tq_job *job = instance->job;
    if (!tq_instance_is_ordinary(instance) || job->limit_ms == TQ_UNLIMITED_MS)
        return job->hard_limit_ms;
    return tq_max(job->limit_ms - job->preparation_ms, 1);
}

void tq_launch_announce(struct tq_life *life, struct tq_instance *instance, enum tq_reason reason)
{
    struct tq_job *job = instance->job;
    struct tq_task *task = instance->task;
    plan_from(life, job, life->view->now_ms, planned_once_running_ms(instance));
    job->preparation_ms = 0;
    instance->progress.phase = TQ_PHASE_RUNNING;
    instance->progress.attempts++;
    tq_task_started(life, task);
    if (tq_instance_is_ordinary(instance) && !task->flow->spec->is_not_preemptible)
        tq_victims_add(life, job);
    if (job->is_takeable) /* while it was due, it was out of a taker's reach */
        tq_victims_note_gain(&life->victims, &job->runs);
    struct tq_decision start = tq_decision_about(instance, TQ_DECISION_START, reason);
    start.runs = job->runs.items;
    start.run_count = job->runs.count;
    start.deadline_ms = tq_instance_deadline_ms(life, instance);
    start.planned_ms = job->limit_ms;
    start.limit_ms = job->hard_limit_ms;
    start.is_limit_missing = job->is_limit_missing;
    start.credentials = &job->owner->who.names;
    start.eligible_ms = tq_max(instance->progress.eligible_ms, tq_task_eligible_ms(task));
    tq_view_decide(life->view, start);
}

static struct tq_instance *due_at(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_instance, among_due);
}

/* Adds what other instances hold there and cannot use yet. */
static void add_other_claims(const struct tq_life *life, const struct tq_instance *instance,
                             uint32_t node, int64_t *room)
{
    for (size_t i = 0; life->tenants && i < life->tenants[node].all.count; i++) {
        struct tq_tenant tenant = life->tenants[node].all.items[i];
        const struct tq_instance *other = tenant.job->instance;
        if (other && other != instance && other->progress.awaits_room)
            tq_room_apply(room, &tenant.job->runs.items[tenant.run], TQ_GIVE);
    }
}

/* Once its own victims are to be gone, it does not wait for those of other takers. An opening does,
 * since its instances have yet to be placed. */
static bool has_room(const struct tq_life *life, const struct tq_instance *instance)
{
    const struct tq_job *job = instance->job;
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct tq_node *node = &life->view->cluster.nodes[job->runs.items[i].node];
        size_t width = tq_room_width(node->node_class);
        int64_t room[TQ_MAX_ROOM_WIDTH];
        memcpy(room, node->room, width * sizeof *room);
        room[TQ_MILLICORES] = tq_unused_millicores(life, node);
        if (tq_room_is_overdrawn(room, width) && job->start_ms <= life->view->now_ms &&
            instance->progress.number != TQ_OPENING)
            add_other_claims(life, instance, node->number, room);
        if (tq_room_is_overdrawn(room, width))
            return false;
    }
    return true;
}

void tq_launch_put_off(struct tq_life *life, struct tq_instance *instance, enum tq_reason reason)
{
    const struct tq_flow *flow = instance->task->flow;
    instance->progress.phase = TQ_PHASE_DUE;
    instance->progress.reason = reason;
    tq_tree_insert(
        &life->due, &instance->among_due,
        (struct tq_key){ flow->number, (int64_t)(tq_hash_word(0, (uint64_t)flow->number) >> 2) +
                                           instance->link.key.minor });
}

void tq_launch_cancel(struct tq_life *life, struct tq_instance *instance)
{
    tq_tree_remove(&life->due, &instance->among_due);
    instance->progress.awaits_room = instance->progress.is_kept = false;
}

/* The instance may be gone afterwards. */
static void launch_if_it_can(struct tq_life *life, struct tq_instance *instance)
{
    struct tq_instance_progress *progress = &instance->progress;
    if (progress->is_kept || (progress->awaits_room && !has_room(life, instance))) {
        tq_life_wake_by(life, instance->job->start_ms);
        return;
    }
    if (progress->awaits_room)
        tq_view_note_change(life->view, instance->job->id);
    progress->awaits_room = false;
    if (progress->number == TQ_OPENING) {
        tq_keep_open(life, instance);
    } else if (!tq_instance_is_ordinary(instance) || tq_footholds_prepare(life, instance)) {
        tq_launch_cancel(life, instance);
        tq_launch_announce(life, instance, progress->reason);
    }
}

static struct tq_instance *make_due(struct tq_life *life, struct tq_job *head,
                                    enum tq_reason reason)
{
    struct tq_instance *instance = tq_heads_bind(life, head);
    if (instance) {
        tq_launch_put_off(life, instance, reason);
        tq_footholds_join(life, instance);
    }
    return life->view->out_of_memory ? NULL : instance;
}

static void keep_waiting(struct tq_life *life, struct tq_instance *instance, int64_t delay_ms)
{
    instance->progress.is_kept = true;
    instance->progress.asked_ms = life->view->now_ms;
    plan_from(life, instance->job, life->view->now_ms + delay_ms, instance->job->limit_ms);
}

static void settle(struct tq_life *life, struct tq_job *head, enum tq_reason reason)
{
    struct tq_task *task = head->task;
    struct tq_ruling ruling;
    tq_filtering_ask(life, head, &head->runs, reason, &ruling);
    if (ruling.kind != TQ_RULING_YES && ruling.kind != TQ_RULING_KEEP) {
        tq_heads_retract(life, task);
        tq_filtering_obey(life, task->flow, &ruling);
        return;
    }
    struct tq_instance *instance = make_due(life, head, reason);
    if (instance && ruling.kind == TQ_RULING_KEEP)
        keep_waiting(life, instance, ruling.delay_ms);
    if (instance)
        launch_if_it_can(life, instance);
}

void tq_launch_settle(struct tq_life *life)
{
    for (size_t i = 0; i < life->unsettled.count && !life->view->out_of_memory; i++) {
        struct tq_unsettled started = life->unsettled.items[i];
        if (!started.job)
            continue;
        settle(life, started.job, started.reason);
        tq_progress_review(life);
    }
    life->unsettled.count = 0;
}

void tq_launch_on(struct tq_life *life, struct tq_job *job, const tq_runs *runs,
                  enum tq_reason reason, int64_t ready_ms)
{
    tq_life_tell_leaving(life, job);
    bool is_told = tq_life_tell_seating(life, job, runs, life->view->now_ms);
    if (!tq_view_start(life->view, job, runs, reason) || life->view->out_of_memory)
        return;
    life->unsettled.count--;
    if (!is_told)
        tq_life_tell_seated(life, job);
    struct tq_instance *instance = make_due(life, job, reason);
    if (!instance)
        return;
    instance->progress.awaits_room = ready_ms != TQ_NO_TIME;
    plan_from(life, job, tq_max(ready_ms, job->start_ms), job->limit_ms);
    launch_if_it_can(life, instance);
}

void tq_launch_found(struct tq_life *life, struct tq_job *head, const tq_runs *runs)
{
    tq_unqueue(life, head);
    if (!tq_view_had_memory(life->view, tq_job_set_runs(head, runs->items, runs->count)))
        return;
    head->start_ms = life->view->now_ms;
    life->view->upheavals++;
    tq_seat(life, head);
    struct tq_instance *instance = make_due(life, head, TQ_REASON_FOUND_RUNNING);
    if (instance)
        launch_if_it_can(life, instance);
}

/* False if the instance is no longer due. */
static bool ask_again(struct tq_life *life, struct tq_instance *instance)
{
    struct tq_flow *flow = instance->task->flow;
    struct tq_view *view = life->view;
    struct tq_ruling ruling = { .kind = TQ_RULING_BLOCK };
    if (tq_calendar_admits(&view->calendar, &view->cluster, instance->job, &instance->job->runs,
                           view->now_ms))
        tq_filtering_ask(life, instance->job, &instance->job->runs, instance->progress.reason,
                         &ruling);
    instance->progress.is_kept = false;
    if (ruling.kind == TQ_RULING_KEEP)
        keep_waiting(life, instance, ruling.delay_ms);
    if (ruling.kind == TQ_RULING_YES || ruling.kind == TQ_RULING_KEEP)
        return true;
    tq_instance_withdraw(life, instance);
    /* A block is for a job's own turn, which is still to come. */
    if (ruling.kind != TQ_RULING_BLOCK)
        tq_filtering_obey(life, flow, &ruling);
    return false;
}

/* Whether a taker that still waits for its victims would fit on what is idle. It is not asked where
 * its shape does not tell all the nodes that are closed to it. */
static bool has_room_elsewhere(struct tq_life *life, const struct tq_instance *instance)
{
    struct tq_view *view = life->view;
    const struct tq_job *job = instance->job;
    const struct tq_flow *flow = instance->task->flow;
    return instance->progress.awaits_room && tq_instance_is_ordinary(instance) &&
           job->start_ms > view->now_ms &&
           job->shape->millicores <= view->cluster.idle_millicores && !has_room(life, instance) &&
           !flow->spec->most_nodes && (life->locations.count <= 1 || tq_flow_could_span(flow)) &&
           !view->owes_cores && tq_view_place(view, job, NULL);
}

void tq_launch_due(struct tq_life *life)
{
    for (struct tq_link *link = life->due.first; link && !life->view->out_of_memory;) {
        struct tq_instance *instance = due_at(link);
        struct tq_key key = link->key;
        struct tq_link *next = tq_link_step(link, TQ_RIGHT);
        size_t decided = life->view->decisions.count;
        bool is_to_be_asked =
            instance->progress.is_kept && instance->progress.asked_ms < life->view->now_ms;
        if (has_room_elsewhere(life, instance))
            tq_instance_withdraw(life, instance);
        else if (!is_to_be_asked || ask_again(life, instance))
            launch_if_it_can(life, instance);
        /* Whatever changes who is due also marks a flow, or makes a decision. */
        if (life->dirty.root || life->filtering.orders.count > 0 ||
            life->view->decisions.count != decided) {
            tq_progress_review(life);
            next = tq_tree_first_after(&life->due, key);
        }
        link = next;
    }
}
