#include "core/victims.h"

#include <stdlib.h>
#include <string.h>

#include "core/flow.h"
#include "core/preemption_rule.h"

/* One search for victims. */
struct hunt {
    struct tq_life *life;
    struct tq_victims *victims;
    const struct tq_job *taker;
    const struct tq_shape *shape; /* as reservations leave it */
    bool is_guaranteed;
    bool is_patient; /* it counts what it would have to wait for */
    bool
        minds_budgets; /* it passes over what would take a pool too low, with those chosen so far */
};

static struct tq_job *job_of(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_job, in_queue);
}

static int64_t held_millicores(const struct tq_job *job)
{
    return tq_runs_held(job->runs.items, job->runs.count).of[TQ_MILLICORES];
}

static int64_t millicores_under(const struct tq_link *link)
{
    return link ? job_of(link)->subtree_millicores : 0;
}

static bool summarize(struct tq_link *link)
{
    struct tq_job *job = job_of(link);
    job->subtree_millicores = job->held_millicores + millicores_under(link->child[TQ_LEFT]) +
                              millicores_under(link->child[TQ_RIGHT]);
    return true;
}

bool tq_victims_init(struct tq_life *life)
{
    struct tq_victims *victims = &life->victims;
    const struct tq_cluster *cluster = &life->view->cluster;
    const struct tq_rules *rules = &life->view->rules;
    if (rules->preemption_count == 0)
        return true;
    size_t words = tq_class_words(cluster->site);
    uint64_t *classes = calloc(rules->preemption_count * words, sizeof *classes);
    victims->running.summarize = victims->leaving.summarize = summarize;
    victims->rules_of_class = calloc(cluster->site->class_count, sizeof *victims->rules_of_class);
    victims->edition_of = calloc(cluster->node_count, sizeof *victims->edition_of);
    victims->rooms = calloc(cluster->room_amounts, sizeof *victims->rooms);
    victims->taken_millicores = calloc(rules->pool_count + 1, sizeof *victims->taken_millicores);
    bool had_memory = classes && victims->rules_of_class && victims->edition_of && victims->rooms &&
                      victims->taken_millicores;
    for (size_t r = 0; had_memory && r < rules->preemption_count; r++) {
        tq_node_set_mark(&rules->preemption[r].nodes, cluster->site, classes + r * words);
        for (size_t i = 0; i < cluster->site->class_count; i++)
            victims->rules_of_class[i] |= (uint64_t)tq_has_class(classes + r * words, i) << r;
    }
    free(classes);
    return had_memory;
}

void tq_victims_free(struct tq_victims *victims)
{
    free(victims->rules_of_class);
    free(victims->chosen.items);
    free(victims->edition_of);
    free(victims->rooms);
    free(victims->spare_slots.items);
    free(victims->taken_millicores);
    free(victims->yields.items);
}

bool tq_is_under_notice(const struct tq_job *job)
{
    return job->instance && job->instance->progress.phase == TQ_PHASE_STOPPING;
}

static struct tq_tree *tree_of(struct tq_life *life, const struct tq_job *job)
{
    return tq_is_under_notice(job) ? &life->victims.leaving : &life->victims.running;
}

void tq_victims_add(struct tq_life *life, struct tq_job *job)
{
    if (!job->owner->yields)
        return;
    job->is_takeable = true;
    job->held_millicores = held_millicores(job);
    job->start_order = ++life->victims.start_count;
    tq_tree_insert(tree_of(life, job), &job->in_queue,
                   (struct tq_key){ job->rank, -job->start_order });
}

void tq_victims_remove(struct tq_life *life, struct tq_job *job)
{
    if (job->is_takeable)
        tq_tree_remove(tree_of(life, job), &job->in_queue);
    job->is_takeable = false;
}

int64_t tq_victims_lowest_rank(const struct tq_life *life)
{
    const struct tq_link *running = life->victims.running.first;
    const struct tq_link *leaving = life->victims.leaving.first;
    return tq_min(running ? running->key.major : TQ_NO_RANK,
                  leaving ? leaving->key.major : TQ_NO_RANK);
}

static int64_t millicores_below(const struct tq_tree *victims, int64_t rank)
{
    int64_t sum = 0;
    for (const struct tq_link *link = victims->root; link;) {
        bool is_below = link->key.major < rank;
        if (is_below)
            sum += millicores_under(link) - millicores_under(link->child[TQ_RIGHT]);
        link = link->child[is_below];
    }
    return sum;
}

/* NULL if the victim is safe there, or the node is of no use to the taker. */
static const struct tq_preemption_rule *rule_on(const struct tq_life *life,
                                                const struct tq_job *taker,
                                                const struct tq_job *victim, uint32_t node)
{
    uint32_t class_index = life->view->cluster.nodes[node].class_index;
    uint64_t rules = taker->owner->scope->takes & victim->owner->yields &
                     life->victims.rules_of_class[class_index];
    if (!rules || !tq_shape_can_use(taker->shape, class_index) ||
        !tq_node_is_open(life->nodes.states[node]))
        return NULL;
    const struct tq_preemption_rule *rule = &life->view->rules.preemption[__builtin_ctzll(rules)];
    return rule->mode == TQ_PREEMPT_NONE ? NULL : rule;
}

static int64_t grace_of_ms(const struct tq_preemption_rule *rule)
{
    return rule->mode == TQ_PREEMPT_SUSPEND ? 0 : rule->grace_ms;
}

int64_t tq_victim_delay_ms(const struct tq_life *life, const struct tq_victim *victim)
{
    return tq_is_under_notice(victim->job)
               ? victim->job->instance->progress.stop_ms - life->view->now_ms
               : grace_of_ms(victim->rule);
}

bool tq_victim_yields(const struct tq_life *life, const struct tq_job *taker,
                      const struct tq_victim *victim, size_t run_index, struct tq_run *yield)
{
    *yield = victim->job->runs.items[run_index];
    if (victim->rule->mode == TQ_PREEMPT_SUSPEND && !tq_is_under_notice(victim->job)) {
        yield->held = (struct tq_resources){ { [TQ_MILLICORES] = yield->held.of[TQ_MILLICORES] } };
        yield->devices = 0;
    }
    return rule_on(life, taker, victim->job, yield->node) == victim->rule;
}

static void count_slots(const struct hunt *hunt, const struct tq_node *node, const int64_t *room,
                        enum tq_direction direction)
{
    for (size_t p = 0; p < hunt->shape->parts.count; p++)
        hunt->victims->spare_slots.items[p] +=
            direction * tq_room_slots(room, node->node_class, &hunt->shape->parts.items[p]);
}

static int64_t *taken_from(const struct hunt *hunt, const struct tq_job *victim)
{
    const struct tq_pool *pool = tq_pool_of(victim);
    return pool && pool != tq_pool_of(hunt->taker) && !tq_is_under_notice(victim)
               ? &hunt->victims->taken_millicores[pool - hunt->life->view->rules.pools]
               : NULL;
}

/* TQ_GIVE takes the chosen from `first` on and before `end`, and TQ_TAKE spares them. */
static void apply(const struct hunt *hunt, size_t first, size_t end, enum tq_direction direction)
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

static bool fits(const struct hunt *hunt)
{
    for (size_t p = 0; p < hunt->shape->parts.count; p++)
        if (hunt->victims->spare_slots.items[p] < 0)
            return false;
    return true;
}

static bool outranks(const struct hunt *hunt, const struct tq_job *victim)
{
    return victim->rank < hunt->taker->rank ||
           (hunt->is_guaranteed && tq_pool_of(victim) != tq_pool_of(hunt->taker));
}

/* Whether its pool keeps its guarantee, when it has lost so much. */
static bool is_lent(const struct hunt *hunt, const struct tq_job *victim, int64_t millicores)
{
    return !taken_from(hunt, victim) ||
           millicores <= tq_pool_excess_millicores(hunt->life, tq_pool_of(victim));
}

static bool are_within_budgets(const struct hunt *hunt, size_t first)
{
    for (size_t i = first; i < hunt->victims->chosen.count; i++) {
        const struct tq_job *victim = hunt->victims->chosen.items[i].job;
        if (taken_from(hunt, victim) && !is_lent(hunt, victim, *taken_from(hunt, victim)))
            return false;
    }
    return true;
}

static bool is_protected(const struct hunt *hunt, const struct tq_job *victim,
                         const struct tq_preemption_rule *rule)
{
    const struct tq_instance *instance = victim->instance;
    if (tq_is_under_notice(victim))
        return !hunt->is_patient &&
               instance->progress.stop_ms > hunt->life->view->now_ms + grace_of_ms(rule);
    int64_t since_ms = victim->start_ms - (instance ? instance->progress.ran_ms : 0);
    int64_t preemptions = instance ? instance->progress.preemptions : 0;
    if (instance && rule->takes_whole_job) {
        since_ms = victim->task->flow->progress.first_start_ms;
        preemptions = victim->task->flow->progress.preemptions;
    }
    if (rule->most_preemptions && preemptions >= rule->most_preemptions)
        return true;
    if (hunt->is_patient || since_ms + rule->least_run_ms <= hunt->life->view->now_ms)
        return false;
    tq_life_wake_by(hunt->life, since_ms + rule->least_run_ms);
    return true;
}

/* That of the first of its nodes on which it can be taken, or NULL. */
static const struct tq_preemption_rule *rule_for(const struct hunt *hunt,
                                                 const struct tq_job *victim)
{
    if (!(victim->shape->class_digest & hunt->shape->class_digest) ||
        victim->weighed_in == hunt->victims->edition || !outranks(hunt, victim) ||
        !is_lent(hunt, victim, victim->held_millicores))
        return NULL;
    for (size_t i = 0; i < victim->runs.count; i++) {
        const struct tq_preemption_rule *rule =
            rule_on(hunt->life, hunt->taker, victim, victim->runs.items[i].node);
        if (rule && (hunt->is_patient || rule->mode != TQ_PREEMPT_GRACEFUL) &&
            !is_protected(hunt, victim, rule))
            return rule;
    }
    return NULL;
}

static void list(const struct hunt *hunt, struct tq_victim victim)
{
    victim.job->weighed_in = hunt->victims->edition;
    tq_view_had_memory(hunt->life->view, TQ_PUSH(hunt->victims->chosen, victim));
}

/* Lists the rest of the victim's job too. False if some of it cannot be taken with it. */
static bool list_whole_job(const struct hunt *hunt, const struct tq_job *victim,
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

static void add_if_takeable(const struct hunt *hunt, struct tq_job *victim)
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

static void spare_the_needless(const struct hunt *hunt)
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

static void add_until_it_fits(const struct hunt *hunt, const struct tq_tree *victims)
{
    for (const struct tq_link *link = victims->first;
         link && !fits(hunt) && (hunt->is_guaranteed || link->key.major < hunt->taker->rank);
         link = tq_link_step(link, TQ_RIGHT))
        add_if_takeable(hunt, job_of(link));
}

static bool gather(const struct hunt *hunt)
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
    add_until_it_fits(hunt, &victims->leaving);
    add_until_it_fits(hunt, &victims->running);
    if (!fits(hunt) || view->out_of_memory)
        return false;
    spare_the_needless(hunt);
    return true;
}

static bool could_start(struct tq_life *life, const struct tq_job *taker, bool is_patient)
{
    struct tq_view *view = life->view;
    struct hunt hunt = { .life = life,
                         .victims = &life->victims,
                         .taker = taker,
                         .is_guaranteed = tq_is_guaranteed(life, taker),
                         .is_patient = is_patient };
    int64_t rank = hunt.is_guaranteed ? TQ_NO_RANK : taker->rank;
    int64_t within_reach = millicores_below(&hunt.victims->running, rank) +
                           millicores_below(&hunt.victims->leaving, rank);
    hunt.victims->chosen.count = 0;
    if (taker->shape->millicores > view->cluster.idle_millicores + within_reach)
        return false;
    if (within_reach == 0 || !taker->owner->scope->takes)
        return tq_view_place(view, taker, NULL);
    hunt.shape = tq_calendar_opening(&view->calendar, taker, view->now_ms).shape;
    if (!tq_view_had_memory(view, TQ_RESERVE(hunt.victims->spare_slots, hunt.shape->parts.count)) ||
        !gather(&hunt))
        return false;
    /* Minding the budgets from the first could spend them on victims that are then spared. */
    hunt.minds_budgets = !are_within_budgets(&hunt, 0);
    return !hunt.minds_budgets || gather(&hunt);
}

bool tq_victims_choose(struct tq_life *life, const struct tq_job *taker)
{
    return could_start(life, taker, false);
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
    for (size_t i = 0; i < prospect->runs->count; i++) {
        const struct tq_preemption_rule *rule =
            rule_on(life, taker, head, prospect->runs->items[i].node);
        if (rule && !(rule->most_preemptions && again &&
                      again->progress.preemptions >= rule->most_preemptions))
            return is_foreign && tq_is_guaranteed(life, taker) ? TQ_ANY_RANK : head->rank;
    }
    return TQ_NO_RANK;
}

bool tq_victims_would_include(struct tq_life *life, const struct tq_job *head, const tq_runs *runs)
{
    struct prospect prospect = { head, runs };
    struct tq_wanted wanted = { rank_to_take, &prospect, TQ_QUEUE_FRONT, false };
    if (!head->owner->yields || head->task->flow->spec->is_not_preemptible)
        return false;
    tq_canvass_begin(life);
    for (const struct tq_job *taker; (taker = tq_canvass_next(life, &wanted));) {
        if (could_start(life, taker, true))
            return true;
        tq_canvass_refuse(life, taker, life->view->calendar.count > 0 ? taker->limit_ms : 0);
    }
    return false;
}
