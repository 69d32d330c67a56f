#include "core/plan.h"

#include <stdlib.h>

#include "core/narrow.h"

bool tq_plan_init(struct tq_plan *plan, struct tq_view *view)
{
    const struct tq_cluster *cluster = &view->cluster;
    *plan = (struct tq_plan){ .view = view, .edition = 1 };
    if (view->policy.backfill->has_cycles) {
        plan->resolution_ms = view->rules.cycle.bf_resolution_ms;
        plan->books_whole_nodes = view->rules.cycle.bf_whole_nodes && cluster->node_count > 1;
    }
    plan->nodes = calloc(cluster->node_count, sizeof *plan->nodes);
    for (size_t i = 0; plan->nodes && i < cluster->node_count; i++) {
        const struct tq_node_class *node_class = cluster->nodes[i].node_class;
        int64_t room[TQ_MAX_ROOM_WIDTH];
        tq_room_fill(room, node_class);
        if (!tq_profile_set(&plan->nodes[i].running, room, tq_room_width(node_class)))
            return false;
    }
    return plan->nodes && tq_lulls_init(&plan->lulls, cluster) &&
           tq_thaws_init(&plan->thaws, cluster->node_count) &&
           TQ_RESERVE(plan->swept, cluster->node_count);
}

void tq_plan_free(struct tq_plan *plan)
{
    for (size_t i = 0; plan->nodes && i < plan->view->cluster.node_count; i++) {
        tq_profile_free(&plan->nodes[i].running);
        tq_profile_free(&plan->nodes[i].booked);
    }
    free(plan->nodes);
    free(plan->sweep.items);
    tq_lulls_free(&plan->lulls);
    tq_thaws_free(&plan->thaws);
    free(plan->swept.items);
}

/* For a plan with a resolution, whose steps are counted from 1970 as Slurm's are. */
static int64_t round_down_ms(const struct tq_plan *plan, int64_t time_ms)
{
    if (time_ms >= TQ_NEVER_MS)
        return time_ms;
    int64_t over_ms = (time_ms + plan->view->rules.epoch_ms) % plan->resolution_ms;
    return time_ms - (over_ms < 0 ? over_ms + plan->resolution_ms : over_ms);
}

/* How long the plan holds the resources of a job that runs until then. */
static int64_t held_until_ms(const struct tq_plan *plan, int64_t end_ms)
{
    if (plan->resolution_ms == 0)
        return end_ms;
    return tq_max(round_down_ms(plan, end_ms), tq_min(end_ms, tq_view_soon_ms(plan->view)));
}

static void add(struct tq_plan *plan, struct tq_profile *profile, const struct tq_run *run,
                int64_t from_ms, int64_t until_ms, int64_t factor)
{
    int64_t now_ms = plan->view->now_ms;
    struct tq_profile_change change = {
        from_ms, until_ms, factor, &run->held, tq_run_gpu_share(run), run->devices
    };
    profile->may_be_overdrawn = plan->view->life != NULL;
    /* The past no longer matters, and changing it too saves a step. */
    if (from_ms <= now_ms) {
        tq_profile_forget_before(profile, now_ms);
        change.from_ms = INT64_MIN;
    }
    tq_lulls_doubt(&plan->lulls, run->node, change.from_ms, tq_max(until_ms, now_ms));
    if (until_ms <= now_ms)
        return;
    bool is_short =
        from_ms <= now_ms && tq_profile_is_narrow(profile) && !tq_is_more_than_cores(&run->held);
    tq_view_had_memory(
        plan->view,
        is_short ? tq_narrow_add_until(profile, factor * run->held.of[TQ_MILLICORES], until_ms)
                 : tq_profile_add(profile, &change));
}

static void log_runs(struct tq_plan *plan, const tq_runs *runs, enum tq_direction direction,
                     int64_t from_ms, int64_t until_ms)
{
    /* Nobody reads the changes to a lone node. */
    if (plan->view->cluster.node_count == 1) {
        tq_change_log_forget(&plan->changes);
        return;
    }
    for (size_t i = 0; i < runs->count; i++)
        tq_change_log_add(
            &plan->changes,
            (struct tq_change){ runs->items[i].node, direction == TQ_GIVE, from_ms, until_ms });
}

static void change_running(struct tq_plan *plan, const struct tq_job *job,
                           enum tq_direction direction)
{
    int64_t now_ms = plan->view->now_ms;
    if (job->held_until_ms <= now_ms)
        return;
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct tq_run *run = &job->runs.items[i];
        struct tq_plan_node *node = &plan->nodes[run->node];
        add(plan, &node->running, run, now_ms, job->held_until_ms, direction);
        tq_thaws_doubt(&plan->thaws, run->node);
        if (node->edition == plan->edition)
            add(plan, &node->booked, run, now_ms, job->held_until_ms, direction);
    }
    log_runs(plan, &job->runs, direction, now_ms, job->held_until_ms);
}

void tq_plan_job_started(struct tq_plan *plan, struct tq_job *job)
{
    job->held_until_ms = held_until_ms(plan, tq_job_end_ms(job));
    change_running(plan, job, TQ_TAKE);
}

bool tq_plan_start(struct tq_plan *plan, struct tq_job *job, enum tq_reason reason)
{
    tq_plan_give_up(plan, job);
    if (!tq_view_start(plan->view, job, &plan->view->placer.runs, reason))
        return false;
    tq_plan_job_started(plan, job);
    return true;
}

void tq_plan_start_from_the_front(struct tq_plan *plan)
{
    struct tq_job *first;
    while ((first = tq_view_place_first(plan->view)) &&
           tq_plan_start(plan, first, TQ_REASON_FIRST_IN_QUEUE)) {
    }
}

void tq_plan_job_ending(struct tq_plan *plan, const struct tq_job *job)
{
    change_running(plan, job, TQ_GIVE);
}

bool tq_plan_extend_overdue(struct tq_plan *plan)
{
    const struct tq_view *view = plan->view;
    bool extended = false;
    int64_t by_ms = view->now_ms + plan->resolution_ms;
    for (struct tq_link *link = view->running.first; link && link->key.major <= by_ms;
         link = tq_link_step(link, TQ_RIGHT)) {
        struct tq_job *job = tq_job_in_time(link);
        if (job->held_until_ms > view->now_ms)
            continue;
        tq_plan_lift_all(plan);
        job->held_until_ms = tq_view_soon_ms(view);
        change_running(plan, job, TQ_TAKE);
        extended = true;
    }
    return extended;
}

void tq_plan_lift_all(struct tq_plan *plan)
{
    plan->edition++;
    plan->view->booked.count = 0;
}

bool tq_plan_update_lulls(struct tq_plan *plan)
{
    struct tq_lulls *lulls = &plan->lulls;
    if (plan->lulls_edition != plan->edition)
        tq_lulls_doubt_fleeting(lulls);
    plan->lulls_edition = plan->edition;
    while (lulls->doubted_count > 0) {
        uint32_t node = lulls->doubted[lulls->doubted_count - 1];
        bool has_bookings = plan->nodes[node].edition == plan->edition;
        if (!tq_lulls_read_last_doubted(lulls, tq_plan_profile(plan, node), has_bookings))
            return tq_view_had_memory(plan->view, false);
    }
    return true;
}

void tq_plan_update_thaws(struct tq_plan *plan)
{
    struct tq_thaws *thaws = &plan->thaws;
    while (thaws->doubted_count > 0) {
        uint32_t node = thaws->doubted[thaws->doubted_count - 1];
        tq_thaws_read_last_doubted(thaws, &plan->nodes[node].running,
                                   &plan->view->cluster.nodes[node].node_class->capacity);
    }
}

const struct tq_profile *tq_plan_profile_from_now(struct tq_plan *plan, uint32_t node)
{
    struct tq_plan_node *entry = &plan->nodes[node];
    struct tq_profile *profile = entry->edition == plan->edition ? &entry->booked : &entry->running;
    tq_profile_forget_before(profile, plan->view->now_ms);
    return profile;
}

struct tq_profile *tq_plan_profile_to_book(struct tq_plan *plan, uint32_t node)
{
    struct tq_plan_node *entry = &plan->nodes[node];
    if (entry->edition != plan->edition &&
        !tq_view_had_memory(plan->view, tq_profile_copy(&entry->booked, &entry->running)))
        return NULL;
    entry->edition = plan->edition;
    return &entry->booked;
}

static void add_booked(struct tq_plan *plan, const struct tq_run *run, int64_t from_ms,
                       int64_t until_ms, int64_t factor)
{
    struct tq_profile *profile = tq_plan_profile_to_book(plan, run->node);
    if (profile)
        add(plan, profile, run, from_ms, until_ms, factor);
}

/* A booking lasts at least to the end of the step in which it begins. Taking all of a node's cores
 * keeps every other job off it, though running jobs may then overdraw it. */
static void change_coarsely(struct tq_plan *plan, const struct tq_job *job, int64_t factor)
{
    int64_t until_ms = tq_job_end_ms(job);
    if (plan->resolution_ms > 0)
        until_ms = round_down_ms(plan, tq_max(until_ms, job->start_ms + plan->resolution_ms));
    for (size_t i = 0; i < job->runs.count; i++) {
        struct tq_run run = job->runs.items[i];
        if (plan->books_whole_nodes)
            run.held.of[TQ_MILLICORES] =
                plan->view->cluster.nodes[run.node].node_class->capacity.of[TQ_MILLICORES];
        add_booked(plan, &run, job->start_ms, until_ms, factor);
    }
}

static void change_booked(struct tq_plan *plan, const struct tq_job *job, int64_t factor)
{
    if (plan->resolution_ms > 0 || plan->books_whole_nodes) {
        change_coarsely(plan, job, factor);
        return;
    }
    for (size_t i = 0; i < job->runs.count; i++)
        add_booked(plan, &job->runs.items[i], job->start_ms, tq_job_end_ms(job), factor);
}

void tq_plan_hold(struct tq_plan *plan, const struct tq_job *job)
{
    change_booked(plan, job, TQ_TAKE);
}

int64_t tq_plan_copies_free(const struct tq_plan *plan, const struct tq_job *job)
{
    const struct tq_run *run = job->runs.items;
    if (job->shape->node_count > 1 || run->devices)
        return 1;
    return tq_profile_copies(tq_plan_profile(plan, run->node), &run->held, job->start_ms,
                             job->limit_ms);
}

void tq_plan_hold_copies(struct tq_plan *plan, const struct tq_job *job, int64_t copies)
{
    change_booked(plan, job, TQ_TAKE * copies);
}

void tq_plan_lift(struct tq_plan *plan, const struct tq_job *job)
{
    change_booked(plan, job, TQ_GIVE);
}

static bool is_overdrawn(const struct tq_profile *profile, int64_t from_ms, int64_t duration_ms)
{
    const struct tq_resources nothing = { { 0 } };
    struct tq_window window = tq_profile_window(profile, &nothing, from_ms, duration_ms);
    if (!window.is_covered)
        return true;
    int64_t least[TQ_MAX_ROOM_WIDTH];
    tq_profile_least(profile, window, least);
    return tq_room_is_overdrawn(least, profile->width);
}

bool tq_plan_hold_if_free(struct tq_plan *plan, const struct tq_job *job)
{
    struct tq_view *view = plan->view;
    const struct tq_shape *open = tq_calendar_opening(&view->calendar, job, job->start_ms).shape;
    tq_plan_hold(plan, job);
    for (size_t i = 0; i < job->runs.count; i++) {
        uint32_t node = job->runs.items[i].node;
        if (!tq_shape_can_use(open, view->cluster.nodes[node].class_index) ||
            is_overdrawn(tq_plan_profile(plan, node), job->start_ms, job->limit_ms)) {
            tq_plan_lift(plan, job);
            return false;
        }
    }
    return true;
}

static void intrude(struct tq_plan *plan, const struct tq_intrusion *intrusion, int64_t factor)
{
    for (size_t i = 0; i < intrusion->yield_count; i++) {
        const struct tq_yield *yield = &intrusion->yields[i];
        int64_t until_ms =
            tq_max(held_until_ms(plan, yield->until_ms), tq_view_soon_ms(plan->view));
        if (until_ms > intrusion->from_ms)
            add_booked(plan, &yield->run, intrusion->from_ms, until_ms, -factor);
    }
    for (size_t i = 0; i < intrusion->runs->count; i++)
        add_booked(plan, &intrusion->runs->items[i], intrusion->from_ms, intrusion->until_ms,
                   factor);
}

bool tq_plan_tolerates(struct tq_plan *plan, const struct tq_intrusion *intrusion)
{
    bool has_room = true;
    intrude(plan, intrusion, TQ_TAKE);
    for (size_t i = 0; i < intrusion->runs->count && has_room; i++)
        has_room = !is_overdrawn(tq_plan_profile(plan, intrusion->runs->items[i].node),
                                 intrusion->from_ms, intrusion->until_ms - intrusion->from_ms);
    intrude(plan, intrusion, TQ_GIVE);
    return has_room;
}

void tq_plan_give_up(struct tq_plan *plan, const struct tq_job *job)
{
    if (job->start_ms != TQ_NO_TIME)
        log_runs(plan, &job->runs, TQ_GIVE, job->start_ms, tq_job_end_ms(job));
}

static bool has_runs(const struct tq_job *job, const tq_runs *runs)
{
    if (job->runs.count != runs->count)
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        const struct tq_run *old = &job->runs.items[i];
        const struct tq_run *run = &runs->items[i];
        if (old->node != run->node || old->vnodes != run->vnodes || old->devices != run->devices ||
            old->vnode_millicores != run->vnode_millicores)
            return false;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            if (old->held.of[r] != run->held.of[r])
                return false;
    }
    return true;
}

void tq_plan_rebook(struct tq_plan *plan, struct tq_job *job, int64_t start_ms, const tq_runs *runs)
{
    bool keeps_runs = has_runs(job, runs);
    if (job->start_ms != start_ms || !keeps_runs) {
        tq_plan_give_up(plan, job);
        if (!keeps_runs)
            tq_view_had_memory(plan->view, tq_job_set_runs(job, runs->items, runs->count));
        job->start_ms = start_ms;
        log_runs(plan, runs, TQ_TAKE, start_ms, tq_job_end_ms(job));
    }
    job->booked_at = plan->changes.end;
}
