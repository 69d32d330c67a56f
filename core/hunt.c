#include "core/hunt.h"

#include <string.h>

#include "core/despair.h"
#include "core/flow.h"
#include "core/preemption_rule.h"
#include "core/shortage.h"

static void count_slots(struct tq_hunt *hunt, const struct tq_node *node, const int64_t *room,
                        enum tq_direction direction)
{
    for (size_t p = 0; p < hunt->shape->parts.count; p++)
        hunt->victims->spare_slots.items[p] +=
            direction * tq_room_slots(room, node->node_class, &hunt->shape->parts.items[p]);
}

static int64_t *taken_from(struct tq_hunt *hunt, const struct tq_job *victim)
{
    const struct tq_pool *pool = tq_pool_of(victim);
    return pool && pool != tq_pool_of(hunt->taker) && !tq_is_under_notice(victim)
               ? &hunt->victims->taken_millicores[pool - hunt->life->view->rules.pools]
               : NULL;
}

/* TQ_GIVE takes the chosen from `first` on and before `end`, and TQ_TAKE spares them. */
static void apply(struct tq_hunt *hunt, size_t first, size_t end, enum tq_direction direction)
{
    struct tq_victims *victims = hunt->victims;
    const struct tq_cluster *cluster = &hunt->life->view->cluster;
    for (const struct tq_victim *victim = victims->chosen.items + first;
         victim < victims->chosen.items + end; victim++) {
        int64_t *taken = taken_from(hunt, victim->job);
        if (taken)
            *taken += direction * victim->job->held_millicores;
        for (size_t i = 0; i < victim->job->runs.count; i++) {
            struct tq_run yield;
            const struct tq_node *node = &cluster->nodes[victim->job->runs.items[i].node];
            if (!tq_victim_yields(hunt->life, hunt->taker, victim, i, &yield) ||
                !tq_shape_can_use(hunt->shape, node->class_index))
                continue;
            int64_t *room = victims->rooms + (node->room - cluster->rooms);
            if (victims->edition_of[node->number] != victims->edition)
                memcpy(room, node->room, tq_room_width(node->node_class) * sizeof *room);
            victims->edition_of[node->number] = victims->edition;
            count_slots(hunt, node, room, TQ_TAKE);
            tq_room_apply(room, &yield, direction);
            count_slots(hunt, node, room, TQ_GIVE);
        }
    }
}

static bool fits(struct tq_hunt *hunt)
{
    for (size_t p = 0; p < hunt->shape->parts.count; p++)
        if (hunt->victims->spare_slots.items[p] < 0)
            return false;
    return true;
}

static bool outranks(struct tq_hunt *hunt, const struct tq_job *victim)
{
    return victim->rank < hunt->taker->rank ||
           (hunt->is_guaranteed && tq_pool_of(victim) != tq_pool_of(hunt->taker));
}

/* Whether its pool keeps its guarantee, when it has lost so much. */
static bool is_lent(struct tq_hunt *hunt, const struct tq_job *victim, int64_t millicores)
{
    return !taken_from(hunt, victim) ||
           millicores <= tq_pool_excess_millicores(hunt->life, tq_pool_of(victim));
}

static bool are_within_budgets(struct tq_hunt *hunt, size_t first)
{
    for (size_t i = first; i < hunt->victims->chosen.count; i++) {
        const struct tq_job *victim = hunt->victims->chosen.items[i].job;
        if (taken_from(hunt, victim) && !is_lent(hunt, victim, *taken_from(hunt, victim)))
            return false;
    }
    return true;
}

static bool is_protected(struct tq_hunt *hunt, const struct tq_job *victim,
                         const struct tq_preemption_rule *rule)
{
    const struct tq_instance *instance = victim->instance;
    int64_t now_ms = hunt->life->view->now_ms;
    if (tq_is_under_notice(victim)) {
        bool is_too_slow =
            !hunt->is_patient && instance->progress.stop_ms > now_ms + tq_rule_grace_ms(rule);
        hunt->has_doubts |= is_too_slow;
        return is_too_slow;
    }
    if (instance && rule->most_preemptions &&
        (rule->takes_whole_job ? victim->task->flow->progress.preemptions
                               : instance->progress.preemptions) >= rule->most_preemptions)
        return true;
    return !hunt->is_patient && tq_victim_safe_until_ms(victim, rule) > now_ms;
}

static bool is_denied(struct tq_hunt *hunt, const struct tq_job *victim)
{
    struct tq_denial *denied = &hunt->denied;
    if (is_lent(hunt, victim, victim->held_millicores))
        return false;
    if (!(victim->pool_bit & hunt->lenders))
        return true;
    denied->least_millicores =
        tq_min(denied->pools ? denied->least_millicores : INT64_MAX, victim->held_millicores);
    denied->pools |= victim->pool_bit;
    return true;
}

const struct tq_preemption_rule *tq_hunt_rule(struct tq_hunt *hunt, const struct tq_job *victim,
                                              uint32_t node)
{
    const struct tq_preemption_rule *rule =
        outranks(hunt, victim) ? tq_victim_rule(hunt->life, hunt->taker, victim, node) : NULL;
    return rule && (hunt->is_patient || rule->mode != TQ_PREEMPT_GRACEFUL) &&
                   !is_protected(hunt, victim, rule) && !is_denied(hunt, victim)
               ? rule
               : NULL;
}

/* That of the first of its nodes on which it can be taken, or NULL. */
static const struct tq_preemption_rule *rule_for(struct tq_hunt *hunt, const struct tq_job *victim)
{
    const struct tq_node *nodes = hunt->life->view->cluster.nodes;
    const struct tq_run *runs = victim->runs.items;
    if (!(victim->held_classes & hunt->shape->class_digest) ||
        victim->weighed_in == hunt->victims->edition)
        return NULL;
    for (size_t i = 0; i < victim->runs.count; i++) {
        const struct tq_preemption_rule *rule = tq_hunt_rule(hunt, victim, runs[i].node);
        if (rule)
            return rule;
        /* The answer is the same on all open nodes of a class. */
        if (tq_node_is_open(hunt->life->nodes.states[runs[i].node]) &&
            nodes[runs[i].node].class_index == nodes[runs[victim->runs.count - 1].node].class_index)
            break;
    }
    return NULL;
}

static void list(struct tq_hunt *hunt, struct tq_victim victim)
{
    victim.job->weighed_in = hunt->victims->edition;
    tq_view_had_memory(hunt->life->view, TQ_PUSH(hunt->victims->chosen, victim));
}

/* Lists the rest of the victim's job too. False if some of it cannot be taken with it. */
static bool list_whole_job(struct tq_hunt *hunt, const struct tq_job *victim,
                           const struct tq_preemption_rule *rule)
{
    bool is_takeable = true;
    for (struct tq_instance *at = tq_instance_at(victim->task->flow->active.first); at;
         at = tq_instance_next(at)) {
        if (at->job == victim || !tq_instance_is_ordinary(at) ||
            at->progress.phase != TQ_PHASE_RUNNING || at->progress.is_suspended)
            continue;
        is_takeable &= at->job->is_takeable && at->job->weighed_in != hunt->victims->edition &&
                       outranks(hunt, at->job);
        list(hunt, (struct tq_victim){ at->job, rule, false });
    }
    return is_takeable;
}

static void add_if_takeable(struct tq_hunt *hunt, struct tq_job *victim)
{
    struct tq_victims *victims = hunt->victims;
    const struct tq_preemption_rule *rule = rule_for(hunt, victim);
    size_t first = victims->chosen.count;
    if (!rule)
        return;
    list(hunt, (struct tq_victim){ victim, rule, true });
    if (rule->takes_whole_job && victim->task && !tq_is_under_notice(victim) &&
        !list_whole_job(hunt, victim, rule)) {
        victims->chosen.count = first;
        return;
    }
    apply(hunt, first, victims->chosen.count, TQ_GIVE);
    if (hunt->minds_budgets && !are_within_budgets(hunt, first)) {
        apply(hunt, first, victims->chosen.count, TQ_TAKE);
        victims->chosen.count = first;
    }
}

static void spare_the_needless(struct tq_hunt *hunt)
{
    struct tq_victim *chosen = hunt->victims->chosen.items;
    size_t *count = &hunt->victims->chosen.count;
    for (size_t end = *count, first = end; end > 0; end = first) {
        while (!chosen[--first].leads) {
        }
        apply(hunt, first, end, TQ_TAKE);
        if (!fits(hunt))
            apply(hunt, first, end, TQ_GIVE);
        else
            for (size_t i = first; i < end; i++)
                chosen[i].job = NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (chosen[i].job)
            chosen[kept++] = chosen[i];
    *count = kept;
}

static bool may_have_victims(const struct tq_hunt *hunt, const struct tq_link *link, uint64_t pools)
{
    return link && tq_victim_at(link)->subtree_classes & hunt->shape->class_digest &&
           tq_victim_at(link)->subtree_pools & pools;
}

/* Goes through those under `link` that are in those pools, until the taker fits. */
static void add_until_it_fits(struct tq_hunt *hunt, const struct tq_link *link, uint64_t pools)
{
    for (; may_have_victims(hunt, link, pools) && !fits(hunt); link = link->child[TQ_RIGHT]) {
        add_until_it_fits(hunt, link->child[TQ_LEFT], pools);
        if (link->key.major >= hunt->taker->rank)
            pools = hunt->is_guaranteed ? hunt->lenders : 0;
        if (tq_victim_at(link)->pool_bit & pools && !fits(hunt))
            add_if_takeable(hunt, tq_victim_at(link));
    }
}

static bool gather(struct tq_hunt *hunt)
{
    struct tq_victims *victims = hunt->victims;
    const struct tq_view *view = hunt->life->view;
    const tq_parts *parts = &hunt->shape->parts;
    victims->edition++;
    victims->chosen.count = 0;
    memset(victims->taken_millicores, 0,
           view->rules.pool_count * sizeof *victims->taken_millicores);
    for (size_t p = 0; p < parts->count; p++) {
        int64_t needed = parts->items[p].count_so_far;
        victims->spare_slots.items[p] =
            tq_cluster_slots(&view->cluster, hunt->shape, &parts->items[p], needed) - needed;
    }
    uint64_t pools = hunt->lenders | tq_pool_bit(hunt->life, tq_pool_of(hunt->taker));
    add_until_it_fits(hunt, victims->leaving.root, pools);
    add_until_it_fits(hunt, victims->running.root, pools);
    if (!fits(hunt) && !hunt->minds_budgets)
        tq_despair_note(hunt);
    if (!fits(hunt) || view->out_of_memory)
        return false;
    spare_the_needless(hunt);
    return true;
}

static bool could_start(struct tq_life *life, const struct tq_job *taker, bool is_patient)
{
    struct tq_view *view = life->view;
    struct tq_hunt hunt = { .life = life,
                            .victims = &life->victims,
                            .taker = taker,
                            .is_guaranteed = tq_is_guaranteed(life, taker),
                            .is_patient = is_patient };
    int64_t within_reach = tq_strata_millicores_below(
        &hunt.victims->strata, hunt.is_guaranteed ? TQ_NO_RANK : taker->rank);
    hunt.victims->chosen.count = 0;
    hunt.victims->choice.taker = NULL;
    view->has_vetoed = false;
    if (taker->shape->millicores > view->cluster.idle_millicores + within_reach)
        return false;
    if (within_reach == 0 || !taker->owner->scope->takes)
        return !tq_shortage_rules_out(&view->cluster, taker->shape) &&
               tq_view_place(view, taker, NULL);
    hunt.lenders = tq_pools_that_lend(life);
    if (tq_despair_lasts(&hunt))
        return false;
    hunt.shape = tq_calendar_opening(&view->calendar, taker, view->now_ms).shape;
    if (!tq_view_had_memory(view, TQ_RESERVE(hunt.victims->spare_slots, hunt.shape->parts.count)) ||
        !gather(&hunt))
        return false;
    /* Minding the budgets from the first could spend them on victims that are then spared. */
    hunt.minds_budgets = !are_within_budgets(&hunt, 0);
    return !hunt.minds_budgets || gather(&hunt);
}

/* A taker is asked about twice: before those ahead of it are served, and after. */
bool tq_hunt_choose(struct tq_life *life, const struct tq_job *taker)
{
    struct tq_victims *victims = &life->victims;
    struct tq_choice choice = { taker,       taker->number,      taker->shape->number,
                                taker->rank, life->dues.edition, victims->start_count };
    if (memcmp(&choice, &victims->choice, sizeof choice) == 0) {
        life->view->has_vetoed = false;
        return true;
    }
    if (!could_start(life, taker, false))
        return false;
    if (victims->chosen.count > 0)
        victims->choice = choice;
    return true;
}

struct prospect {
    const struct tq_job *head;
    const tq_runs *runs;
};

static int64_t rank_to_take(const struct tq_life *life, const struct tq_job *taker,
                            const void *context)
{
    const struct prospect *prospect = context;
    const struct tq_job *head = prospect->head;
    const struct tq_instance *again = tq_instance_at(head->task->again.first);
    bool is_foreign = tq_pool_of(head) != tq_pool_of(taker);
    if (is_foreign && tq_is_guaranteed(life, head))
        return TQ_NO_RANK;
    const struct tq_cluster *cluster = &life->view->cluster;
    const tq_runs *runs = prospect->runs;
    for (size_t i = 0; i < (runs ? runs->count : cluster->site->class_count); i++) {
        size_t class_index = runs ? cluster->nodes[runs->items[i].node].class_index : i;
        const struct tq_preemption_rule *rule =
            tq_shape_can_use(head->shape, class_index)
                ? tq_rule_on_class(life, taker, head, class_index)
                : NULL;
        if (rule && !(rule->most_preemptions && again &&
                      again->progress.preemptions >= rule->most_preemptions))
            return is_foreign && tq_is_guaranteed(life, taker) ? TQ_ANY_RANK : head->rank;
    }
    return TQ_NO_RANK;
}

bool tq_hunt_would_take(struct tq_life *life, const struct tq_job *head, const tq_runs *runs)
{
    struct prospect prospect = { head, runs };
    struct tq_wanted wanted = { rank_to_take, &prospect, TQ_QUEUE_FRONT, false };
    if (!head->owner->yields || head->task->flow->spec->is_not_preemptible)
        return false;
    tq_canvass_begin(life);
    for (const struct tq_job *taker; (taker = tq_canvass_next(life, &wanted));) {
        if (could_start(life, taker, true))
            return true;
        tq_canvass_refuse_size(life, taker);
        wanted.after = tq_job_key(taker);
    }
    return false;
}
