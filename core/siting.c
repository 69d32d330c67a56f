#include "core/siting.h"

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

bool tq_place_as_sited(struct tq_view *view, const struct tq_siting *siting,
                       const struct tq_shape *shape, struct tq_supply supply)
{
    supply.preferred = preferred_classes(siting);
    supply.cost = tq_siting_has_costs(siting) ? cost : NULL;
    supply.cost_self = siting;
    return tq_place(&view->placer, shape, &supply);
}
