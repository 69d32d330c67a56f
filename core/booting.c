#include "core/booting.h"

#include "core/heads.h"

static void pretend_booting(struct tq_life *life, enum tq_direction direction)
{
    for (struct tq_link *link = life->autoscale.booting.first; link;
         link = tq_link_step(link, TQ_RIGHT)) {
        uint32_t node = (uint32_t)link->key.minor;
        tq_node_pretend(life, node, direction);
        life->autoscale.digest |= UINT64_C(1) << (life->view->cluster.nodes[node].class_index % 64);
    }
}

static int64_t rank_to_boot(const struct tq_life *life, const struct tq_job *job,
                            const void *context)
{
    (void)context;
    return job->shape->family->class_digest & life->autoscale.digest ? TQ_ANY_RANK : TQ_NO_RANK;
}

static const struct tq_node *first_spare(const struct tq_life *life, size_t class_index)
{
    const struct tq_link *link = life->autoscale.spare[class_index].first;
    return link ? &life->view->cluster.nodes[link->key.minor] : NULL;
}

/* The spare node that placement would take first for such a vnode, or NULL. */
static const struct tq_node *best_spare(const struct tq_life *life, const struct tq_shape *shape,
                                        const struct tq_part *part)
{
    const struct tq_cluster *cluster = &life->view->cluster;
    const struct tq_node *best = NULL;
    struct tq_key best_key = TQ_QUEUE_BACK;
    bool is_best_preferred = false;
    for (size_t i = 0; i < cluster->site->class_count; i++) {
        const struct tq_node *node = first_spare(life, i);
        if (!node || !tq_shape_can_use(shape, i) || tq_class_slots(node->node_class, part) == 0)
            continue;
        struct tq_key key =
            tq_cluster_key(cluster, node->number, node->node_class->capacity.of[TQ_MILLICORES]);
        bool is_preferred = shape->preferred && tq_has_class(shape->preferred, i);
        if (is_preferred != is_best_preferred ? is_preferred : tq_key_before(key, best_key)) {
            best = node;
            best_key = key;
            is_best_preferred = is_preferred;
        }
    }
    return best;
}

static int64_t spare_slots(const struct tq_life *life, const struct tq_shape *shape,
                           const struct tq_part *part)
{
    const struct tq_site *site = life->view->cluster.site;
    int64_t slots = 0;
    for (size_t i = 0; i < site->class_count && slots < part->count_so_far; i++)
        if (tq_shape_can_use(shape, i))
            slots += life->autoscale.spare_counts[i] * tq_class_slots(&site->classes[i], part);
    return slots;
}

/* On the nodes that are open or booting: as they are now, or else were they empty. */
static int64_t slots_lacking(const struct tq_life *life, const struct tq_shape *shape,
                             const struct tq_part *part, bool when_empty)
{
    const struct tq_site *open = &life->nodes.open;
    int64_t lacking = part->count_so_far;
    if (!when_empty)
        return lacking - tq_cluster_slots(&life->view->cluster, shape, part, lacking);
    for (size_t i = 0; i < open->class_count && lacking > 0; i++)
        if (tq_shape_can_use(shape, i))
            lacking -= open->classes[i].count * tq_class_slots(&open->classes[i], part);
    return lacking;
}

static void boot(struct tq_life *life, uint32_t node)
{
    tq_node_set_state(life, node, (struct tq_node_state){ TQ_HEALTHY, TQ_POWER_BOOTING });
    tq_node_pretend(life, node, TQ_GIVE);
    tq_view_decide(
        life->view,
        (struct tq_decision){ .kind = TQ_DECISION_BOOT, .reason = TQ_REASON_DEMAND, .node = node });
}

/* Boots what the shape lacks. False, with nothing booted, if the spare nodes are too few. */
static bool make_up(struct tq_life *life, const struct tq_shape *shape, bool when_empty)
{
    const struct tq_part *end = shape->parts.items + shape->parts.count;
    for (const struct tq_part *part = shape->parts.items; part < end; part++)
        if (slots_lacking(life, shape, part, when_empty) > spare_slots(life, shape, part))
            return false;
    for (const struct tq_part *part = shape->parts.items; part < end; part++) {
        for (int64_t lacking = slots_lacking(life, shape, part, when_empty); lacking > 0;) {
            const struct tq_node *node = best_spare(life, shape, part);
            lacking -= tq_class_slots(node->node_class, part);
            boot(life, node->number);
        }
    }
    return true;
}

/* Counts one more instance like the job against its limits. */
static void count_against_limits(struct tq_life *life, const struct tq_job *job)
{
    struct tq_job like = { .shape = job->shape,
                           .start_ms = life->view->now_ms,
                           .owner = job->owner,
                           .hard_limit_ms = job->hard_limit_ms,
                           .further_instances = job->further_instances };
    struct tq_autoscale *autoscale = &life->autoscale;
    if (job->owner->party && tq_view_had_memory(life->view, TQ_PUSH(autoscale->counted, like)))
        tq_limits_count_running(&autoscale->counted.items[autoscale->counted.count - 1], 1);
}

/* False if it does not fit even with the spare nodes. */
static bool lay(struct tq_life *life, const struct tq_job *job)
{
    struct tq_view *view = life->view;
    const struct tq_shape *shape = tq_calendar_opening(&view->calendar, job, view->now_ms).shape;
    const tq_runs *runs = &view->placer.runs;
    tq_runs *laid = &life->autoscale.laid;
    if (!make_up(life, shape, false)) {
        make_up(life, shape, true);
        return false;
    }
    if (!tq_view_had_memory(view, tq_place(&view->placer, shape, &(struct tq_supply){ 0 }) &&
                                      TQ_RESERVE(*laid, laid->count + runs->count)))
        return false;
    for (size_t i = 0; i < runs->count; i++)
        laid->items[laid->count++] = runs->items[i];
    tq_cluster_apply(&view->cluster, runs, TQ_TAKE);
    count_against_limits(life, job);
    return true;
}

static void lay_with_its_task(struct tq_life *life, const struct tq_job *job)
{
    if (job->task && job->task->laid_in == life->canvass.edition)
        return; /* in another location */
    for (int64_t count = job->task ? tq_heads_demand(job) : 1;
         count > 0 && life->autoscale.spare_count > 0 &&
         tq_view_gate(life->view, job) != TQ_GATE_SHUT;
         count--) {
        if (!lay(life, job)) {
            tq_canvass_refuse_size(life, job);
            return;
        }
        if (job->task)
            job->task->laid_in = life->canvass.edition;
    }
}

void tq_boot_for_waiting_jobs(struct tq_life *life)
{
    struct tq_view *view = life->view;
    struct tq_autoscale *autoscale = &life->autoscale;
    struct tq_wanted wanted = { rank_to_boot, NULL, TQ_QUEUE_FRONT, true };
    view->has_vetoed = false;
    autoscale->digest = 0;
    for (size_t i = 0; i < view->cluster.site->class_count; i++)
        autoscale->digest |= (uint64_t)(autoscale->spare_counts[i] > 0) << (i % 64);
    tq_canvass_begin(life);
    if (!tq_canvass_next(life, &wanted))
        return;
    if (view->ranking.reads)
        tq_ranking_update(view);
    pretend_booting(life, TQ_GIVE);
    for (const struct tq_job *job;
         autoscale->spare_count > 0 && (job = tq_canvass_next(life, &wanted));) {
        wanted.after = tq_job_key(job);
        lay_with_its_task(life, job);
    }
    tq_cluster_apply(&view->cluster, &autoscale->laid, TQ_GIVE);
    autoscale->laid.count = 0;
    while (autoscale->counted.count > 0)
        tq_limits_count_running(&autoscale->counted.items[--autoscale->counted.count], -1);
    pretend_booting(life, TQ_TAKE);
}
