/* Jobs that already run, and usage from before the core's time. */
#include "core/found.h"

#include <inttypes.h>

#include "core/launch.h"

/* A supply of just the nodes of some ranges. */
struct hosts {
    const struct tq_cluster *cluster;
    const struct tq_shape *shape;
    const struct tq_node_set *set;
    size_t range;
    uint32_t passed; /* nodes of that range */
};

static const struct tq_node *next_node(struct hosts *hosts)
{
    for (; hosts->range < hosts->set->range_count; hosts->range++, hosts->passed = 0) {
        uint32_t node = hosts->set->ranges[hosts->range].first + hosts->passed++;
        if (node < hosts->set->ranges[hosts->range].end && node < hosts->cluster->node_count)
            return &hosts->cluster->nodes[node];
    }
    return NULL;
}

static bool next_host(void *self, const struct tq_part *part, bool restart, struct tq_offer *offer)
{
    struct hosts *hosts = self;
    if (restart)
        hosts->range = hosts->passed = 0;
    for (const struct tq_node *node; (node = next_node(hosts));) {
        if (tq_shape_can_use(hosts->shape, node->class_index) &&
            tq_room_slots(node->room, node->node_class, part) > 0) {
            *offer = tq_node_offer(node);
            return true;
        }
    }
    return false;
}

static bool are_disjoint_and_rising(const struct tq_node_set *set)
{
    for (size_t i = 1; i < set->range_count; i++)
        if (set->ranges[i].first < set->ranges[i - 1].end)
            return false;
    return true;
}

bool tq_take_over(struct tq_sched *sched, struct tq_job *job, const struct tq_node_set *hosts)
{
    struct tq_view *view = &sched->view;
    struct hosts own = { .cluster = &view->cluster, .shape = job->shape, .set = hosts };
    const struct tq_supply on_hosts = { .self = &own, .next = next_host }, anywhere = { 0 };
    bool fits = (hosts && are_disjoint_and_rising(hosts) &&
                 tq_place(&view->placer, job->shape, &on_hosts)) ||
                tq_place(&view->placer, job->shape, &anywhere);
    if (!tq_view_had_memory(view, !view->placer.out_of_memory) || !fits ||
        !tq_view_start_found(view, job, &view->placer.runs))
        return false;
    if (view->policy.backfill->job_restored)
        view->policy.backfill->job_restored(sched->backfill, job);
    return true;
}

int tq_take_over_waiting(struct tq_life *life, uint64_t id, const struct tq_node_set *hosts,
                         struct tq_error *err)
{
    struct tq_view *view = life->view;
    if (!hosts || !are_disjoint_and_rising(hosts))
        return tq_bad_input(err, "job %" PRIu64 ": its hosts must be rising ranges", id);
    struct tq_flow *flow = tq_flow_of_id(life, id);
    if (!flow && !view->out_of_memory)
        return tq_bad_input(err, "job %" PRIu64 " cannot be found running: it is not known", id);
    struct tq_job *head = flow && !flow->progress.needs_opening ? flow->first->head : NULL;
    for (; head; head = head->sibling) {
        struct hosts own = { .cluster = &view->cluster, .shape = head->shape, .set = hosts };
        bool fits = tq_place(&view->placer, head->shape,
                             &(struct tq_supply){ .self = &own, .next = next_host });
        if (tq_view_had_memory(view, !view->placer.out_of_memory) && fits) {
            tq_launch_found(life, head, &view->placer.runs);
            break;
        }
    }
    return 0;
}

/* A pass on the empty cluster may have set the clock of the shares past what is recalled. */
static bool renew_shares(struct tq_view *view)
{
    struct tq_shares *fresh = tq_shares_create(&view->rules, view->cluster.site);
    if (!fresh)
        return false;
    tq_shares_destroy(view->shares);
    view->shares = fresh;
    return true;
}

int tq_sched_recall(struct tq_sched *sched, const struct tq_recollection *change,
                    struct tq_error *err)
{
    struct tq_view *view = &sched->view;
    if (view->jobs.submitted > 0 || change->time_ms < sched->recalled_ms ||
        change->time_ms > TQ_LAST_TIME_MS)
        return tq_bad_input(err, "usage must be recalled in the order of time, and before any job");
    if (!view->shares)
        return 0;
    if (!sched->has_recalled && !renew_shares(view))
        return tq_out_of_memory(err);
    sched->has_recalled = true;
    sched->recalled_ms = change->time_ms;
    view->now_ms = tq_max(view->now_ms, change->time_ms);
    struct tq_owner *owner = tq_owner_of(&sched->owners, &change->credentials);
    if (owner && owner->holder == TQ_NO_NAME)
        owner->holder = tq_shares_add_holder(view->shares, &owner->who, change->time_ms);
    if (!tq_view_had_memory(view, owner && owner->holder != TQ_NO_NAME))
        return tq_out_of_memory(err);
    tq_shares_change(view->shares, owner->holder, &change->held, change->is_end ? TQ_GIVE : TQ_TAKE,
                     change->time_ms);
    return 0;
}
