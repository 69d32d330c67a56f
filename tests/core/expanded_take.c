/* docs/preemption.md, word for word. */
#include <stdlib.h>
#include <string.h>

#include "tests/core/expanded.h"

struct victims {
    struct unit *units[EXPANDED_UNITS];
    size_t count;
    struct node_rooms rooms; /* with theirs */
};

int expanded_compare_ranks(const struct unit *a, const struct unit *b)
{
    const struct tq_queue_rules *first = a->job->queue;
    const struct tq_queue_rules *second = b->job->queue;
    if (first->tier != second->tier)
        return first->tier - second->tier;
    if (first->service.priority != second->service.priority)
        return first->service.priority - second->service.priority;
    return a->job->priority - b->job->priority;
}

static int64_t guarantee_millicores(const struct expanded *twin, const struct tq_pool *pool)
{
    struct node_rooms up = rooms_when_empty(twin);
    int64_t millicores = 0;
    int64_t weights = 0;
    for (int node = 0; node < EXPANDED_NODES; node++)
        millicores += up.on[node].of[TQ_MILLICORES];
    for (size_t i = 0; i < twin->rules->pool_count; i++)
        weights += twin->rules->pools[i].weight;
    return millicores * pool->weight / weights;
}

/* What the pool runs beyond its guarantee. Those under notice are as good as gone. */
static int64_t lent_millicores(struct expanded *twin, const struct tq_pool *pool)
{
    int64_t millicores = -guarantee_millicores(twin, pool);
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit->job->queue->pool == pool &&
            (unit->state == UNIT_RUNNING || unit->state == UNIT_DUE))
            millicores += unit_millicores(unit);
    return millicores;
}

bool expanded_is_within_guarantee(struct expanded *twin, const struct unit *unit)
{
    const struct tq_pool *pool = unit->job->queue->pool;
    return pool && lent_millicores(twin, pool) + unit_millicores(unit) <= 0;
}

static bool is_listed(const struct tq_audience *audience, const struct unit *unit)
{
    const struct tq_name_list *queues = &audience->of[TQ_QUEUE];
    for (size_t i = 0; i < queues->count; i++)
        if (strcmp(queues->names[i], unit->job->queue->service.name) == 0)
            return true;
    return queues->count == 0;
}

static const struct tq_preemption_rule *
rule_for(const struct expanded *twin, const struct unit *taker, const struct unit *victim)
{
    static const struct tq_preemption_rule safe = { .mode = TQ_PREEMPT_NONE };
    for (size_t i = 0; i < twin->rules->preemption_count; i++) {
        const struct tq_preemption_rule *rule = &twin->rules->preemption[i];
        if (is_listed(&rule->by, taker) && is_listed(&rule->of, victim))
            return rule;
    }
    return &safe;
}

static bool is_in_the_way(const struct expanded *twin, const struct unit *taker,
                          const struct unit *victim)
{
    for (int node = 0; node < EXPANDED_NODES; node++)
        if (victim->vnodes_on[node] && !twin->is_closed[node] &&
            room_holds_vnode(&twin->capacity.on[node], taker))
            return true;
    return false;
}

/* A patient taker also counts what it would have to wait for. */
static bool may_take(struct expanded *twin, const struct unit *taker, const struct unit *victim,
                     bool is_patient)
{
    const struct tq_preemption_rule *rule = rule_for(twin, taker, victim);
    bool reclaims = victim->job->queue->pool != taker->job->queue->pool &&
                    expanded_is_within_guarantee(twin, taker);
    if (victim->job->is_not_preemptible || !is_in_the_way(twin, taker, victim) ||
        rule->mode == TQ_PREEMPT_NONE || !(reclaims || expanded_compare_ranks(victim, taker) < 0) ||
        expanded_note(twin, SAW_GRACEFUL_VICTIM, rule->mode == TQ_PREEMPT_GRACEFUL && !is_patient))
        return false;
    if (victim->state == UNIT_STOPPING)
        return is_patient || victim->stop_ms <= twin->now_ms + rule->grace_ms;
    return !expanded_note(twin, SAW_LEAST_RUN,
                          !is_patient && twin->now_ms < victim->start_ms + rule->least_run_ms) &&
           !expanded_note(twin, SAW_MOST_PREEMPTIONS,
                          rule->most_preemptions && victim->preemptions >= rule->most_preemptions);
}

static int compare_victims(const void *left, const void *right)
{
    const struct unit *a = *(struct unit *const *)left;
    const struct unit *b = *(struct unit *const *)right;
    if (a->state != b->state)
        return a->state == UNIT_STOPPING ? -1 : 1;
    int by_rank = expanded_compare_ranks(a, b);
    return by_rank ? by_rank : (int)(b->start_order - a->start_order);
}

/* Whether taking them all would leave another pool below its guarantee. */
static bool break_guarantee(struct expanded *twin, const struct unit *taker,
                            struct unit *const *victims, size_t count)
{
    for (size_t p = 0; p < twin->rules->pool_count; p++) {
        const struct tq_pool *pool = &twin->rules->pools[p];
        int64_t millicores = 0;
        for (size_t i = 0; pool != taker->job->queue->pool && i < count; i++)
            if (victims[i]->job->queue->pool == pool && victims[i]->state == UNIT_RUNNING)
                millicores += unit_millicores(victims[i]);
        if (millicores > tq_max(lent_millicores(twin, pool), 0))
            return expanded_note(twin, SAW_GUARANTEE_PROTECT, true);
    }
    return false;
}

static void spare(struct expanded *twin, const struct unit *taker, struct victims *chosen)
{
    for (size_t i = chosen->count; i-- > 0;) {
        struct node_rooms without = chosen->rooms;
        rooms_apply(&without, chosen->units[i], -1);
        if (expanded_note(twin, SAW_SPARING, rooms_hold(without, taker))) {
            chosen->rooms = without;
            chosen->count--;
            for (size_t later = i; later < chosen->count; later++)
                chosen->units[later] = chosen->units[later + 1];
        }
    }
}

static bool gather(struct expanded *twin, const struct unit *taker,
                   const struct victims *candidates, bool minds_guarantees, struct victims *chosen)
{
    chosen->count = 0;
    chosen->rooms = rooms_now(twin);
    for (size_t i = 0; i < candidates->count && !rooms_hold(chosen->rooms, taker); i++) {
        chosen->units[chosen->count] = candidates->units[i];
        if (!minds_guarantees || !break_guarantee(twin, taker, chosen->units, chosen->count + 1))
            rooms_apply(&chosen->rooms, chosen->units[chosen->count++], 1);
    }
    if (!rooms_hold(chosen->rooms, taker))
        return false;
    spare(twin, taker, chosen);
    return true;
}

static bool choose(struct expanded *twin, const struct unit *taker, bool is_patient,
                   struct victims *chosen)
{
    struct victims candidates;
    candidates.count = 0;
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit->state != UNIT_DUE && unit_holds_nodes(unit) &&
            may_take(twin, taker, unit, is_patient) && !break_guarantee(twin, taker, &unit, 1))
            candidates.units[candidates.count++] = unit;
    qsort(candidates.units, candidates.count, sizeof(struct unit *), compare_victims);
    return gather(twin, taker, &candidates, false, chosen) &&
           (!break_guarantee(twin, taker, chosen->units, chosen->count) ||
            gather(twin, taker, &candidates, true, chosen));
}

bool expanded_would_take(struct expanded *twin, struct unit *taker, const struct unit *victim)
{
    struct victims chosen;
    bool is_safe = victim->job->queue->pool != taker->job->queue->pool &&
                   expanded_is_within_guarantee(twin, victim);
    return !is_safe && may_take(twin, taker, victim, true) && choose(twin, taker, true, &chosen);
}

static int64_t stop_ms_of(const struct expanded *twin, const struct unit *taker,
                          const struct unit *victim)
{
    return victim->state == UNIT_STOPPING ? victim->stop_ms
                                          : twin->now_ms + rule_for(twin, taker, victim)->grace_ms;
}

static bool delays(struct expanded *twin, const struct unit *taker, const struct victims *chosen,
                   struct booking booking)
{
    struct node_rooms later = rooms_planned_at(twin, booking.start_ms);
    for (size_t i = 0; i < chosen->count; i++) {
        const struct unit *victim = chosen->units[i];
        if (victim->state == UNIT_RUNNING && stop_ms_of(twin, taker, victim) <= booking.start_ms &&
            victim->start_ms + victim->task->limit_ms > booking.start_ms)
            rooms_apply(&later, victim, 1);
    }
    if (taker->start_ms + taker->task->limit_ms > booking.start_ms)
        rooms_apply(&later, taker, -1);
    return !rooms_hold(later, booking.unit);
}

static int count_within_guarantees(struct expanded *twin)
{
    int count = 0;
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        count += unit->state == UNIT_WAITING && expanded_is_within_guarantee(twin, unit);
    return count;
}

static bool fits_without_victims_by(struct expanded *twin, const struct unit *taker)
{
    struct node_rooms rooms = rooms_planned_at(twin, taker->start_ms);
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++) {
        if (unit != taker && unit->task == taker->task && unit->state == UNIT_WAITING)
            return false;
        int units_of_job = 0;
        for (struct unit *other = twin->units; other < end_of_units(twin); other++)
            units_of_job += other->job == unit->job;
        if (unit_holds_nodes(unit) && unit->state != UNIT_STOPPING && units_of_job > 1 &&
            unit->start_ms + unit->task->limit_ms <= taker->start_ms)
            rooms_apply(&rooms, unit, -1);
    }
    return rooms_hold(rooms, taker);
}

bool expanded_take(struct expanded *twin, struct unit *taker, struct booking booking)
{
    struct victims chosen;
    if (!choose(twin, taker, false, &chosen) || chosen.count == 0)
        return false;
    taker->start_ms = twin->now_ms;
    for (size_t i = 0; i < chosen.count; i++)
        taker->start_ms = tq_max(taker->start_ms, stop_ms_of(twin, taker, chosen.units[i]));
    if (!booking.unit && taker->start_ms > twin->now_ms &&
        chosen.units[chosen.count - 1]->state != UNIT_STOPPING &&
        fits_without_victims_by(twin, taker))
        return false;
    expanded_place(taker, chosen.rooms, NULL, chosen.rooms);
    if (booking.unit &&
        expanded_note(twin, SAW_TAKING_DELAY_THE_FIRST, delays(twin, taker, &chosen, booking)))
        return false;
    taker->state = UNIT_DUE;
    int within_guarantees = count_within_guarantees(twin);
    for (size_t i = 0; i < chosen.count; i++) {
        struct unit *victim = chosen.units[i];
        if (expanded_note(twin, SAW_ROOM_UNDER_NOTICE, victim->state == UNIT_STOPPING))
            continue;
        victim->preemptions++;
        victim->is_final |= rule_for(twin, taker, victim)->mode == TQ_PREEMPT_CANCEL;
        expanded_note(twin, SAW_RECLAIMING, expanded_compare_ranks(victim, taker) >= 0);
        expanded_stop(twin, victim, stop_ms_of(twin, taker, victim), taker);
    }
    twin->has_gone_back |= count_within_guarantees(twin) > within_guarantees;
    return expanded_note(twin, booking.unit ? SAW_TAKING_BEHIND_THE_FIRST : SAW_TAKING, true);
}
