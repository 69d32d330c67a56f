#include "core/why.h"

#include <stdlib.h>
#include <string.h>

#include "core/blame.h"
#include "core/kept_out.h"
#include "core/lineup.h"
#include "core/pass.h"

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
    struct tq_measures own = tq_measures_of(job->shape, job->hard_limit_ms);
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

static bool fits(const struct tq_cluster *cluster, const struct tq_shape *shape)
{
    for (const struct tq_part *part = shape->parts.items;
         part < shape->parts.items + shape->parts.count; part++)
        if (tq_cluster_slots(cluster, shape, part, part->count_so_far) < part->count_so_far)
            return false;
    return true;
}

/* As tq_cluster_slots, if every core were idle. The index leaves out nodes that have none. */
static int64_t slots_with_all_cores(const struct tq_cluster *cluster, const struct tq_shape *shape,
                                    const struct tq_part *part, int64_t enough)
{
    int64_t slots = 0;
    for (size_t i = 0; i < cluster->node_count && slots < enough; i++) {
        const struct tq_node *node = &cluster->nodes[i];
        int64_t room[TQ_MAX_ROOM_WIDTH];
        if (!tq_shape_can_use(shape, node->class_index))
            continue;
        memcpy(room, node->room, tq_room_width(node->node_class) * sizeof *room);
        room[TQ_MILLICORES] = node->node_class->capacity.of[TQ_MILLICORES];
        slots += tq_room_slots(room, node->node_class, part);
    }
    return slots;
}

#define EXCLUSIVENESS TQ_RESOURCE_COUNT

/* Whether the shape would fit now if it did not need that resource, or to be exclusive. */
static bool fits_without(const struct tq_cluster *cluster, const struct tq_shape *shape, int spared)
{
    for (size_t p = 0; p < shape->parts.count; p++) {
        struct tq_part part = shape->parts.items[p];
        part.exclusive &= spared != EXCLUSIVENESS;
        if (spared != EXCLUSIVENESS)
            part.need.of[spared] = spared == TQ_MILLICORES;
        int64_t slots = spared == TQ_MILLICORES
                            ? slots_with_all_cores(cluster, shape, &part, part.count_so_far)
                            : tq_cluster_slots(cluster, shape, &part, part.count_so_far);
        if (slots < part.count_so_far)
            return false;
    }
    return true;
}

static unsigned lacking_in_all(const struct explainer *explainer, const struct tq_shape *shape)
{
    unsigned lacking = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t free_amount = 0;
        for (size_t i = 0; i < explainer->view->cluster.site->class_count; i++)
            if (tq_shape_can_use(shape, i))
                free_amount += explainer->free_by_class[i].of[r];
        lacking |= (unsigned)(free_amount < shape->asked.of[r]) << r;
    }
    return lacking;
}

static void name_resources(const struct explainer *explainer, const struct tq_shape *shape,
                           struct tq_why *why)
{
    const struct tq_cluster *cluster = &explainer->view->cluster;
    why->cause = TQ_CAUSE_RESOURCES;
    why->lacks_empty_nodes =
        shape->request.exclusive && fits_without(cluster, shape, EXCLUSIVENESS);
    if (why->lacks_empty_nodes)
        return;
    unsigned asked = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        asked |= (unsigned)(shape->parts.items[0].need.of[r] > 0) << r;
    if ((why->lacking = asked & lacking_in_all(explainer, shape)))
        return;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        why->lacking |= (unsigned)(asked >> r & 1 && fits_without(cluster, shape, r)) << r;
    if (!why->lacking)
        why->lacking = asked;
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
        if (!fits(&view->cluster, shape))
            name_resources(explainer, shape, why);
        tq_view_had_memory(view, tq_table_add(&explainer->by_shape, (uint64_t)shape->number,
                                              explainer->waiting->count));
    }
    return why->cause == TQ_CAUSE_RESOURCES;
}

/* For a job that would fit but for reservations: one of them is on a node that has room for it. */
static void name_reservation(struct tq_view *view, const struct tq_job *job, struct tq_why *why)
{
    const struct tq_shape *open = tq_calendar_opening(&view->calendar, job, view->now_ms).shape;
    if (open == job->shape || fits(&view->cluster, open))
        return;
    const struct tq_node *node = NULL;
    do
        node = tq_cluster_next_fit(&view->cluster, job->shape, tq_shape_smallest_part(open), node);
    while (tq_shape_can_use(open, node->class_index));
    why->cause = TQ_CAUSE_RESERVATION;
    why->name = tq_calendar_next_closing(&view->calendar, job, node->class_index, view->now_ms)
                    .reservation->name;
}

static struct tq_why *begin_why(struct explainer *explainer, const struct tq_job *job)
{
    struct tq_view *view = explainer->view;
    struct tq_why *why = &explainer->waiting->jobs[explainer->waiting->count++];

    *why = (struct tq_why){ .job = job->id,
                            .cause = TQ_CAUSE_PRIORITY,
                            .tier = tq_identity_tier(&job->owner->who),
                            .eligible_ms = job->ruled->eligible_ms };
    if (view->shares)
        job->owner->fairshare = tq_shares_factor(view->shares, job->owner->holder);
    tq_ranking_ask(view, job, &why->priority);
    tq_view_had_memory(view, tq_table_add(&explainer->by_job, job->id, explainer->waiting->count));
    return why;
}

static void explain_queue(struct explainer *explainer)
{
    struct tq_view *view = explainer->view;
    for (struct tq_job *job = tq_queue_first(&view->queue); job; job = tq_queue_next(job)) {
        struct tq_why *why = begin_why(explainer, job);
        if (!name_limit(view, job, why) && !lacks_resources(explainer, job->shape, why))
            name_reservation(view, job, why);
    }
}

static void explain_kept_out(struct explainer *explainer, const struct tq_state *state)
{
    struct tq_view *view = explainer->view;
    for (size_t i = 0; i < state->job_count; i++) {
        struct tq_job *job = tq_jobs_find(&view->jobs, state->jobs[i].id);
        if (!job || job->state != TQ_JOB_KEPT_OUT)
            continue;
        job->ruled->eligible_ms = view->now_ms;
        struct tq_why *why = begin_why(explainer, job);
        why->cause = TQ_CAUSE_LIMIT;
        why->name = tq_party_full_counter(job->owner->party)->limit->name;
        why->measure = TQ_MEASURE_COUNT;
        why->eligible_ms = TQ_NO_TIME;
    }
}

/* Plays a pass, to see which jobs nothing holds, and which job the others wait for. */
static void try_a_pass(struct tq_sched *sched, struct explainer *explainer)
{
    struct tq_view *view = &sched->view;
    struct tq_why *jobs = explainer->waiting->jobs;
    tq_pass(sched);
    for (size_t i = 0; i < view->decisions.count; i++)
        jobs[tq_table_get(&explainer->by_job, view->decisions.items[i].job) - 1].cause =
            TQ_CAUSE_NONE;
    if (!view->out_of_memory)
        tq_blame(view, explainer->waiting);
}

static void explain(struct tq_sched *sched, const struct tq_state *state,
                    struct tq_waiting *waiting)
{
    struct tq_view *view = &sched->view;
    struct explainer explainer = { .view = view, .waiting = waiting };
    const struct tq_cluster *cluster = &view->cluster;
    explainer.free_by_class = calloc(cluster->site->class_count, sizeof *explainer.free_by_class);
    if (!tq_view_had_memory(view, explainer.free_by_class))
        return;
    for (size_t i = 0; i < cluster->node_count; i++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            explainer.free_by_class[cluster->nodes[i].class_index].of[r] +=
                cluster->nodes[i].room[r];
    view->decisions.count = 0;
    tq_pass_catch_up(sched);
    tq_lineup_let_in(view);
    tq_ranking_update(view);
    if (!view->out_of_memory) {
        explain_queue(&explainer);
        explain_kept_out(&explainer, state);
    }
    if (!view->out_of_memory)
        try_a_pass(sched, &explainer);
    free(explainer.free_by_class);
    tq_table_free(&explainer.by_shape);
    tq_table_free(&explainer.by_job);
}

int tq_explain_waiting(const struct tq_site *site, const struct tq_policy *policy,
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
    size_t count = 0;
    for (size_t i = 0; i < state->job_count; i++)
        count += !state->jobs[i].is_running;
    if (tq_view_had_memory(&sched->view,
                           (waiting->jobs = calloc(count + 1, sizeof *waiting->jobs))))
        explain(sched, state, waiting);
    int result = sched->view.out_of_memory ? tq_view_failure(&sched->view, err) : 0;
    tq_sched_destroy(sched);
    if (result != 0) {
        free(waiting->jobs);
        *waiting = (struct tq_waiting){ 0 };
    }
    return result;
}
