/* The node that a reservation takes soonest, as in Maui, so that short jobs fill the time before it
 * and other nodes stay free for long ones; then the last listed. */
#include "core/view.h"
#include "policies/registry.h"

static bool has_costs(const struct tq_siting *siting)
{
    return siting->view->calendar.count > 0;
}

static int64_t cost(const struct tq_siting *siting, const struct tq_offer *offer)
{
    const struct tq_view *view = siting->view;
    struct tq_closing next =
        tq_calendar_next_closing(&view->calendar, siting->job,
                                 view->cluster.nodes[offer->node].class_index, siting->start_ms);
    return next.reservation ? next.start_ms - siting->start_ms : TQ_MAX_COST;
}

const struct tq_placement tq_last_available = {
    .name = "last-available",
    .score = tq_any_idle,
    .packs = true,
    .takes_last = true,
    .has_costs = has_costs,
    .cost = cost,
};
