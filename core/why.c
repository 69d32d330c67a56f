#include "core/why.h"

#include <math.h>
#include <stdlib.h>

#include "core/blame.h"
#include "core/kept_out.h"
#include "core/lack.h"
#include "core/lineup.h"
#include "core/pass.h"
#include "core/progress.h"
#include "core/roster.h"

struct explainer {
    struct tq_view *view;
    struct tq_waiting *waiting;
    struct tq_resources *free_by_class;
    struct tq_table by_shape, by_job; /* to an index in `waiting`, plus one */
};

static bool name_limit(const struct tq_view *view, const struct tq_job *job, struct tq_why *why)
{
    enum tq_gate gate = tq_view_gate(view, job);
    if (gate == TQ_GATE_OPEN)
        return false;
    struct tq_measures own = tq_job_measures(job);
    const struct tq_counter *licence = tq_lacking_licence(job);
    if (licence) {
        why->cause = TQ_CAUSE_LICENCE;
        why->name = licence->limit->name;
        return true;
    }
    why->cause = TQ_CAUSE_LIMIT;
    why->is_soft = gate == TQ_GATE_SOFT;
    why->measure = TQ_MEASURE_COUNT;
    for (size_t i = 0; why->measure == TQ_MEASURE_COUNT; i++) {
        const struct tq_counter *counter = job->owner->party->counters[i];
        struct tq_measures headroom =
            tq_counter_headroom(counter, why->is_soft ? TQ_GATE_OPEN : TQ_GATE_SOFT, view->now_ms);
        why->measure = tq_first_excess(&own, &headroom);
        why->name = counter->limit->name;
    }
    return true;
}

/* The answer is the same for every job of a shape, and may take a look at every node. */
static bool lacks_resources(struct explainer *explainer, const struct tq_shape *shape,
                            struct tq_why *why)
{
    struct tq_view *view = explainer->view;
    size_t known = tq_table_get(&explainer->by_shape, (uint64_t)shape->number);
    if (known) {
        const struct tq_why *like = &explainer->waiting->jobs[known - 1];
        why->lacking = like->lacking;
        why->lacks_empty_nodes = like->lacks_empty_nodes;
        if (like->cause == TQ_CAUSE_RESOURCES)
            why->cause = TQ_CAUSE_RESOURCES;
    } else {
        if (!tq_fits_now(&view->cluster, shape))
            tq_name_lacking(&view->cluster, explainer->free_by_class, shape, why);
        tq_view_had_memory(view, tq_table_add(&explainer->by_shape, (uint64_t)shape->number,
                                              explainer->waiting->count));
    }
    return why->cause == TQ_CAUSE_RESOURCES;
}

static uint64_t entry_key(uint64_t id, uint32_t task)
{
    return tq_hash_word(id, (uint64_t)task << 32);
}

/* NULL if it has none yet. */
static struct tq_why *entry_of(const struct explainer *explainer, uint64_t id, uint32_t task)
{
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(&explainer->by_job, entry_key(id, task), &probes));) {
        struct tq_why *why = &explainer->waiting->jobs[found - 1];
        if (why->job == id && why->task == task)
            return why;
    }
    return NULL;
}

static struct tq_why *add_entry(struct explainer *explainer, uint64_t id, uint32_t task,
                                const struct tq_owner *owner, enum tq_cause cause)
{
    struct tq_why *why = &explainer->waiting->jobs[explainer->waiting->count++];
    *why = (struct tq_why){ .job = id,
                            .cause = cause,
                            .tier = tq_identity_tier(&owner->who),
                            .eligible_ms = TQ_NO_TIME,
                            .priority.total = NAN,
                            .task = task,
                            .until_ms = TQ_NEVER_MS };
    tq_view_had_memory(explainer->view, tq_table_add(&explainer->by_job, entry_key(id, task),
                                                     explainer->waiting->count));
    return why;
}

/* NULL if its task already has an entry. */
static struct tq_why *begin_why(struct explainer *explainer, const struct tq_job *job,
                                enum tq_cause cause)
{
    struct tq_view *view = explainer->view;
    uint32_t task = job->task ? tq_task_number(job->task) : 0;
    if (entry_of(explainer, job->id, task))
        return NULL;
    struct tq_why *why = add_entry(explainer, job->id, task, job->owner, cause);
    why->eligible_ms = job->ruled->eligible_ms;
    why->priority.total = 0;
    if (view->shares)
        job->owner->fairshare = tq_shares_factor(view->shares, job->owner->holder);
    tq_ranking_ask(view, job, &why->priority);
    return why;
}

static void explain_queue(struct explainer *explainer)
{
    struct tq_view *view = explainer->view;
    for (struct tq_job *job = tq_queue_first(&view->queue); job; job = tq_queue_next(job)) {
        struct tq_why *why = begin_why(explainer, job, TQ_CAUSE_PRIORITY);
        if (!why || name_limit(view, job, why) || lacks_resources(explainer, job->shape, why))
            continue;
        tq_name_reservation(view, job, why);
        if (why->cause == TQ_CAUSE_PRIORITY && job->task &&
            job->task->flow->progress.turned_away_since_ms != TQ_NO_TIME)
            why->cause = TQ_CAUSE_FILTER;
    }
}

static void explain_lanes(struct explainer *explainer, const struct tq_life *life)
{
    for (struct tq_job *job = tq_queue_first(&life->sidelined); job; job = tq_queue_next(job)) {
        struct tq_why *why =
            begin_why(explainer, job, job->instance ? TQ_CAUSE_SUSPENDED : TQ_CAUSE_LIMIT);
        if (why && !job->instance) {
            why->name = TQ_OWN_LIMIT;
            why->measure = TQ_MEASURE_NODES;
        }
    }
    for (struct tq_job *job = tq_queue_first(&life->parked); job; job = tq_queue_next(job))
        begin_why(explainer, job, TQ_CAUSE_NODES_DOWN);
}

static void explain_if_kept_out(struct explainer *explainer, struct tq_job *job)
{
    if (!job || job->state != TQ_JOB_KEPT_OUT)
        return;
    job->ruled->eligible_ms = explainer->view->now_ms;
    struct tq_why *why = begin_why(explainer, job, TQ_CAUSE_LIMIT);
    if (!why)
        return;
    why->name = tq_party_full_counter(job->owner->party)->limit->name;
    why->measure = TQ_MEASURE_COUNT;
    why->eligible_ms = TQ_NO_TIME;
}

static void explain_gate(struct explainer *explainer, const struct tq_flow *flow)
{
    const struct tq_dependency *open = flow->spec->after;
    struct tq_why *why = add_entry(explainer, flow->id, tq_task_number(flow->first),
                                   flow->first->owner, TQ_CAUSE_HOLD);
    if (flow->unmet == 0) {
        why->until_ms = flow->progress.is_held ? TQ_NEVER_MS : flow->progress.hold_until_ms;
        return;
    }
    while (open->prospect != TQ_PROSPECT_OPEN)
        open++;
    why->cause = TQ_CAUSE_DEPENDENCY;
    why->has_job_ahead = true;
    why->job_ahead = open->on;
    why->after = open->kind;
}

/* A ready task has no head where its own cap or its job's leaves it no room. */
static void explain_if_capped(struct explainer *explainer, const struct tq_task *task)
{
    const struct tq_flow *flow = task->flow;
    if (task->head || task->unmet > 0 || tq_task_backlog(task) == 0 || flow->unmet > 0 ||
        tq_flow_is_held(flow) || flow->progress.needs_opening ||
        entry_of(explainer, flow->id, tq_task_number(task)))
        return;
    struct tq_why *why =
        add_entry(explainer, flow->id, tq_task_number(task), task->owner, TQ_CAUSE_LIMIT);
    why->name = TQ_OWN_LIMIT;
    why->measure = !task->is_ready               ? TQ_MEASURE_JOBS
                   : flow->spec->most_millicores ? TQ_MEASURE_MILLICORES
                                                 : TQ_MEASURE_NODES;
}

static void explain_flow(struct explainer *explainer, const struct tq_flow *flow)
{
    bool has_backlog = false;
    for (size_t t = 0; t < flow->spec->task_count; t++) {
        explain_if_kept_out(explainer, flow->tasks[t].head);
        has_backlog |= tq_task_backlog(&flow->tasks[t]) > 0;
    }
    for (struct tq_instance *at = tq_instance_at(flow->active.first); at;
         at = tq_instance_next(at)) {
        const struct tq_instance_progress *progress = &at->progress;
        if (!(progress->is_kept || progress->awaits_room) || !tq_instance_is_ordinary(at) ||
            entry_of(explainer, flow->id, progress->task))
            continue;
        add_entry(explainer, flow->id, progress->task, at->task->owner,
                  progress->is_kept ? TQ_CAUSE_FILTER : TQ_CAUSE_VICTIMS)
            ->until_ms = at->job->start_ms;
    }
    for (size_t t = 0; t < flow->spec->task_count; t++)
        explain_if_capped(explainer, &flow->tasks[t]);
    if (has_backlog && (flow->unmet > 0 || tq_flow_is_held(flow)) &&
        !entry_of(explainer, flow->id, tq_task_number(flow->first)))
        explain_gate(explainer, flow);
}

static void explain_the_rest(struct explainer *explainer)
{
    struct tq_roster roster;
    tq_view_had_memory(explainer->view, tq_roster_init(&roster, explainer->view));
    for (struct tq_roster_entry entry;
         !explainer->view->out_of_memory && tq_roster_next(&roster, &entry);)
        if (entry.flow)
            explain_flow(explainer, entry.flow);
        else
            explain_if_kept_out(explainer, entry.job);
    tq_roster_free(&roster);
}

/* Plays a pass, to see which jobs nothing holds, and which job the others wait for. */
static void try_a_pass(struct tq_sched *sched, struct explainer *explainer)
{
    struct tq_view *view = &sched->view;
    view->decisions.count = 0;
    view->wants_bookings = true;
    if (view->cycle.is_on)
        tq_cycle_hasten(view);
    tq_pass(sched);
    for (size_t i = 0; i < view->decisions.count; i++) {
        const struct tq_decision *decision = &view->decisions.items[i];
        struct tq_why *why = entry_of(explainer, decision->job, decision->task);
        if (why && (decision->kind == TQ_DECISION_START || decision->kind == TQ_DECISION_RESUME))
            why->cause = TQ_CAUSE_NONE;
    }
    if (!view->out_of_memory)
        tq_blame(view, explainer->waiting);
}

/* Brings a restored core up to its time, as a pass first would. */
static void catch_up(struct tq_sched *sched)
{
    struct tq_view *view = &sched->view;
    tq_pass_catch_up(sched);
    if (view->life) {
        tq_progress_catch_up(view->life);
        tq_progress_review(view->life);
    }
    tq_lineup_let_in(view);
    tq_ranking_update(view);
}

static void explain(struct tq_sched *sched, struct tq_waiting *waiting)
{
    struct tq_view *view = &sched->view;
    struct explainer explainer = { .view = view, .waiting = waiting };
    const struct tq_cluster *cluster = &view->cluster;
    explainer.free_by_class = calloc(cluster->site->class_count, sizeof *explainer.free_by_class);
    if (!tq_view_had_memory(view, explainer.free_by_class))
        return;
    for (size_t i = 0; i < cluster->node_count; i++)
        for (int r = 0;
             r < TQ_RESOURCE_COUNT && (!view->life || tq_node_is_open(view->life->nodes.states[i]));
             r++)
            explainer.free_by_class[cluster->nodes[i].class_index].of[r] +=
                tq_max(cluster->nodes[i].room[r], 0);
    explain_queue(&explainer);
    if (view->life)
        explain_lanes(&explainer, view->life);
    explain_the_rest(&explainer);
    if (!view->out_of_memory)
        try_a_pass(sched, &explainer);
    free(explainer.free_by_class);
    tq_table_free(&explainer.by_shape);
    tq_table_free(&explainer.by_job);
}

int tq_examine_waiting(const struct tq_site *site, const struct tq_policy *policy,
                       const struct tq_state *state, struct tq_waiting *waiting,
                       struct tq_error *err)
{
    static const struct tq_rules no_rules = { 0 };
    struct tq_policy ruled = *policy;
    ruled.rules = policy->rules ? policy->rules : &no_rules;
    *waiting = (struct tq_waiting){ 0 };
    struct tq_sched *sched = tq_sched_restore(site, &ruled, state, err);
    if (!sched)
        return -1;
    catch_up(sched);
    size_t most = state->job_count;
    for (size_t i = 0; i < state->flow_count; i++)
        most += state->flows[i].spec->task_count;
    if (!sched->view.out_of_memory &&
        tq_view_had_memory(&sched->view, (waiting->jobs = calloc(most + 1, sizeof *waiting->jobs))))
        explain(sched, waiting);
    int result = sched->view.out_of_memory ? tq_view_failure(&sched->view, err) : 0;
    waiting->core = sched;
    if (result != 0) {
        tq_sched_destroy(sched);
        free(waiting->jobs);
        *waiting = (struct tq_waiting){ 0 };
    }
    return result;
}

int tq_explain_waiting(const struct tq_site *site, const struct tq_policy *policy,
                       const struct tq_state *state, struct tq_waiting *waiting,
                       struct tq_error *err)
{
    int result = tq_examine_waiting(site, policy, state, waiting, err);
    tq_sched_destroy(waiting->core);
    waiting->core = NULL;
    return result;
}
