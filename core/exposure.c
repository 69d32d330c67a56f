#include "core/exposure.h"

static void trade_slots(struct tq_ruled *job, size_t slot)
{
    struct tq_ruled **ranked = job->owner->ranked.items;
    struct tq_ruled *other = ranked[slot];
    other->owner_slot = job->owner_slot;
    job->owner_slot = slot;
    ranked[other->owner_slot] = other;
    ranked[slot] = job;
}

static void set_exposed(struct tq_ruled *job, bool is_exposed)
{
    struct tq_owner *owner = job->owner;
    if (is_exposed != (job->owner_slot < owner->exposed))
        trade_slots(job, is_exposed ? owner->exposed++ : --owner->exposed);
}

bool tq_exposure_add(struct tq_ruled *job)
{
    job->owner_slot = job->owner->ranked.count;
    job->has_rival[TQ_LEFT] = job->has_rival[TQ_RIGHT] = false;
    return TQ_PUSH(job->owner->ranked, job);
}

void tq_exposure_remove(struct tq_ruled *job)
{
    set_exposed(job, false);
    trade_slots(job, --job->owner->ranked.count);
}

static void note_side(struct tq_ruled *job, int side, bool is_rival)
{
    job->has_rival[side] = is_rival;
    set_exposed(job, is_rival || job->has_rival[!side] || !job->line.is_linear_in_fairshare);
}

void tq_exposure_note_pair(struct tq_ruled *ahead, struct tq_ruled *behind)
{
    bool are_rivals = behind && (ahead->owner != behind->owner ||
                                 ahead->line.fairshare_weight != behind->line.fairshare_weight);
    note_side(ahead, TQ_RIGHT, are_rivals);
    if (behind)
        note_side(behind, TQ_LEFT, are_rivals);
}
