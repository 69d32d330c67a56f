#include "core/siting.h"

#include "core/dues.h"

static const uint64_t *preferred_classes(const struct tq_siting *siting)
{
    const struct tq_calendar *calendar = &siting->view->calendar;
    if (siting->job->shape->preferred || calendar->count == 0)
        return siting->job->shape->preferred;
    return tq_calendar_own_classes(calendar, siting->job, siting->start_ms);
}

bool tq_siting_has_costs(const struct tq_siting *siting)
{
    const struct tq_placement *placement = siting->view->policy.placement;
    return placement->has_costs && placement->has_costs(siting);
}

bool tq_siting_is_plain(const struct tq_siting *siting)
{
    return !tq_siting_has_costs(siting) && !preferred_classes(siting);
}

static int64_t cost(const void *self, const struct tq_offer *offer)
{
    const struct tq_siting *siting = self;
    return siting->view->policy.placement->cost(siting, offer);
}

/* Keeps a job from the cores that suspended jobs wait for, before the supply has its say. */
struct debtor {
    struct tq_view *view;
    const struct tq_job *job;
    struct tq_supply supply;
};

static bool next_of_debtor(void *self, const struct tq_part *part, bool restart,
                           struct tq_offer *offer)
{
    const struct tq_supply *supply = &((struct debtor *)self)->supply;
    return supply->next(supply->self, part, restart, offer);
}

static int64_t allow_debtor(void *self, const struct tq_offer *offer, const struct tq_part *part,
                            int64_t taken, int64_t wanted)
{
    struct debtor *debtor = self;
    const struct tq_supply *supply = &debtor->supply;
    int64_t most = tq_max(taken, tq_dues_leave(debtor->view->life, debtor->job, offer, part));
    if (most < wanted)
        debtor->view->has_vetoed = debtor->view->has_vetoed_since = true;
    wanted = tq_min(wanted, most);
    return supply->allow && wanted > taken ? supply->allow(supply->self, offer, part, taken, wanted)
                                           : wanted;
}

bool tq_place_as_sited(struct tq_view *view, const struct tq_siting *siting,
                       const struct tq_shape *shape, struct tq_supply supply)
{
    struct debtor debtor = { view, siting->job, supply };
    if (view->owes_cores && siting->start_ms == view->now_ms)
        supply = (struct tq_supply){ .self = &debtor,
                                     .next = supply.next ? next_of_debtor : NULL,
                                     .allow = allow_debtor };
    supply.preferred = preferred_classes(siting);
    supply.cost = tq_siting_has_costs(siting) ? cost : NULL;
    supply.cost_self = siting;
    return tq_place(&view->placer, shape, &supply);
}
