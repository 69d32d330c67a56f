#include "core/despair.h"

#include <string.h>

#include "core/preemption_rule.h"

/* Shapes and ranks come and go, so all are forgotten at this many. */
#define MOST_KEPT 16384

static struct tq_despair blank_for(const struct tq_hunt *hunt)
{
    return (struct tq_despair){ .shape_number = hunt->taker->shape->number,
                                .rank = hunt->taker->rank,
                                .is_guaranteed = hunt->is_guaranteed,
                                .is_patient = hunt->is_patient };
}

static uint64_t hash_of(const struct tq_despair *despair)
{
    return tq_hash_word(tq_hash_word(0, (uint64_t)despair->shape_number), (uint64_t)despair->rank);
}

static struct tq_despair *find(const struct tq_victims *victims, const struct tq_despair *like)
{
    size_t probes = 0;
    for (size_t found;
         (found = tq_table_next(&victims->despair_by_hash, hash_of(like), &probes));) {
        struct tq_despair *despair = &victims->despairs.items[found - 1];
        if (despair->shape_number == like->shape_number && despair->rank == like->rank &&
            despair->is_guaranteed == like->is_guaranteed &&
            despair->is_patient == like->is_patient)
            return despair;
    }
    return NULL;
}

void tq_despair_note(const struct tq_hunt *hunt)
{
    struct tq_victims *victims = hunt->victims;
    struct tq_despair despair = blank_for(hunt);
    /* Whether a whole job can be taken depends on more than one node. */
    if (hunt->has_doubts || hunt->shape != hunt->taker->shape ||
        hunt->taker->owner->scope->takes & victims->whole_job_rules)
        return;
    while (victims->spare_slots.items[despair.part] >= 0)
        despair.part++;
    despair.lacking = -victims->spare_slots.items[despair.part];
    despair.gains_read = victims->gains.end;
    despair.lenders = hunt->lenders;
    despair.denied = hunt->denied;
    struct tq_despair *known = find(victims, &despair);
    if (known) {
        *known = despair;
        return;
    }
    if (victims->despairs.count == MOST_KEPT) {
        victims->despairs.count = 0;
        tq_table_free(&victims->despair_by_hash);
        victims->despair_by_hash = (struct tq_table){ 0 };
    }
    tq_view_had_memory(
        hunt->life->view,
        TQ_PUSH(victims->despairs, despair) &&
            tq_table_add(&victims->despair_by_hash, hash_of(&despair), victims->despairs.count));
}

/* With every victim there gone. Some were counted before, so at worst the hunt is made early. */
static int64_t slots_within_reach(struct tq_hunt *hunt, uint32_t number, const struct tq_part *part)
{
    const struct tq_node *node = &hunt->life->view->cluster.nodes[number];
    const struct tq_tenants *tenants = &hunt->life->tenants[number];
    int64_t room[TQ_MAX_ROOM_WIDTH];
    if (!tq_shape_can_use(hunt->shape, node->class_index))
        return 0;
    memcpy(room, node->room, tq_room_width(node->node_class) * sizeof *room);
    for (const struct tq_tenant *at = tenants->all.items;
         at < tenants->all.items + tenants->all.count; at++) {
        struct tq_victim victim = {
            at->job, at->job->is_takeable ? tq_hunt_rule(hunt, at->job, number) : NULL, true
        };
        struct tq_run yield;
        if (victim.rule && tq_victim_yields(hunt->life, hunt->taker, &victim, at->run, &yield))
            tq_room_apply(room, &yield, TQ_GIVE);
    }
    return tq_room_slots(room, node->node_class, part);
}

static bool is_still_denied(const struct tq_life *life, const struct tq_denial *denied)
{
    const struct tq_rules *rules = &life->view->rules;
    for (size_t i = 0; denied->pools && i < rules->pool_count; i++)
        if (denied->pools & tq_pool_bit(life, &rules->pools[i]) &&
            tq_pool_excess_millicores(life, &rules->pools[i]) >= denied->least_millicores)
            return false;
    return true;
}

bool tq_despair_lasts(struct tq_hunt *hunt)
{
    const struct tq_change_log *gains = &hunt->victims->gains;
    struct tq_despair like = blank_for(hunt);
    struct tq_despair *despair = find(hunt->victims, &like);
    if (!despair || despair->lacking <= 0)
        return false;
    if (!tq_change_log_reaches(gains, despair->gains_read, hunt->taker->shape->node_count) ||
        hunt->lenders & ~despair->lenders || !is_still_denied(hunt->life, &despair->denied))
        despair->lacking = 0;
    struct tq_hunt anywhere = *hunt;
    anywhere.shape = hunt->taker->shape;
    anywhere.denied = despair->denied;
    for (; despair->lacking > 0 && despair->gains_read < gains->end; despair->gains_read++)
        despair->lacking -=
            slots_within_reach(&anywhere, tq_change_at(gains, despair->gains_read)->node,
                               &anywhere.shape->parts.items[despair->part]);
    despair->lenders = hunt->lenders;
    despair->denied = anywhere.denied;
    if (anywhere.has_doubts)
        despair->lacking = 0;
    return despair->lacking > 0;
}
