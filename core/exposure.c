#include "core/exposure.h"

static void trade_slots(struct tq_job *job, size_t slot)
{
    struct tq_job **ranked = job->owner->ranked.items;
    struct tq_job *other = ranked[slot];
    other->ruled->owner_slot = job->ruled->owner_slot;
    job->ruled->owner_slot = slot;
    ranked[other->ruled->owner_slot] = other;
    ranked[slot] = job;
}

static void set_exposed(struct tq_job *job, bool is_exposed)
{
    struct tq_owner *owner = job->owner;
    if (is_exposed != (job->ruled->owner_slot < owner->exposed))
        trade_slots(job, is_exposed ? owner->exposed++ : --owner->exposed);
}

bool tq_exposure_add(struct tq_job *job)
{
    job->ruled->owner_slot = job->owner->ranked.count;
    job->ruled->has_rival[TQ_LEFT] = job->ruled->has_rival[TQ_RIGHT] = false;
    return TQ_PUSH(job->owner->ranked, job);
}

void tq_exposure_remove(struct tq_job *job)
{
    set_exposed(job, false);
    trade_slots(job, --job->owner->ranked.count);
}

static void note_side(struct tq_job *job, int side, bool is_rival)
{
    struct tq_ruled *ruled = job->ruled;
    ruled->has_rival[side] = is_rival;
    set_exposed(job, is_rival || ruled->has_rival[!side] || !ruled->line.is_linear_in_fairshare);
}

void tq_exposure_note_pair(struct tq_job *ahead, struct tq_job *behind)
{
    bool are_rivals =
        behind && (ahead->owner != behind->owner ||
                   ahead->ruled->line.fairshare_weight != behind->ruled->line.fairshare_weight);
    note_side(ahead, TQ_RIGHT, are_rivals);
    if (behind)
        note_side(behind, TQ_LEFT, are_rivals);
}
