#include "core/siting.h"

struct costs {
    struct tq_siting siting;
    const uint64_t *preferred; /* classes; NULL if it has no preference */
    bool asks_placement;
};

static struct costs costs_of(const struct tq_siting *siting)
{
    const struct tq_view *view = siting->view;
    const struct tq_placement *placement = view->policy.placement;
    struct costs costs = { *siting, siting->job->shape->preferred,
                           placement->has_costs && placement->has_costs(siting) };
    if (!costs.preferred && view->calendar.count > 0)
        costs.preferred = tq_calendar_own_classes(&view->calendar, siting->job, siting->start_ms);
    return costs;
}

bool tq_siting_has_costs(const struct tq_siting *siting)
{
    struct costs costs = costs_of(siting);
    return costs.preferred || costs.asks_placement;
}

static int64_t cost(const void *self, const struct tq_offer *offer)
{
    const struct costs *costs = self;
    const struct tq_view *view = costs->siting.view;
    bool is_second_best =
        costs->preferred &&
        !tq_has_class(costs->preferred, view->cluster.nodes[offer->node].class_index);
    return is_second_best * (TQ_MAX_COST + 1) +
           (costs->asks_placement ? view->policy.placement->cost(&costs->siting, offer) : 0);
}

bool tq_place_with_costs(struct tq_view *view, const struct tq_siting *siting,
                         const struct tq_shape *shape, struct tq_supply supply)
{
    struct costs costs = costs_of(siting);
    if (costs.preferred || costs.asks_placement) {
        supply.cost = cost;
        supply.cost_self = &costs;
    }
    return tq_place(&view->placer, shape, &supply);
}
