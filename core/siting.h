/* Finds a job's nodes for one start: outside reservations, and with those that it prefers first. */
#ifndef TQ_CORE_SITING_H
#define TQ_CORE_SITING_H

#include "core/view.h"

/* Whether the placement asks each node for a cost. */
bool tq_siting_has_costs(const struct tq_siting *siting);

/* Whether placement order alone has a say. */
bool tq_siting_is_plain(const struct tq_siting *siting);

bool tq_place_as_sited(struct tq_view *view, const struct tq_siting *siting,
                       const struct tq_shape *shape, struct tq_supply supply);

/* Leaves the nodes in `view->placer.runs`. `shape` is the job's, as the calendar leaves it. */
static inline bool tq_view_place_at(struct tq_view *view, const struct tq_job *job,
                                    const struct tq_shape *shape, int64_t start_ms,
                                    const struct tq_supply *supply)
{
    bool may_be_sited = shape->preferred || view->calendar.count > 0 || view->owes_cores ||
                        view->policy.placement->has_costs;
    bool placed =
        TQ_SELDOM(may_be_sited)
            ? tq_place_as_sited(view, &(struct tq_siting){ view, job, start_ms }, shape, *supply)
            : tq_place(&view->placer, shape, supply);
    return tq_view_had_memory(view, !view->placer.out_of_memory) && placed;
}

#endif
