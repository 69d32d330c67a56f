/* Finds a job's nodes for one start: outside reservations, and with those that it prefers first. */
#ifndef TQ_CORE_SITING_H
#define TQ_CORE_SITING_H

#include "core/view.h"

/* Whether anything but placement order has a say. */
bool tq_siting_has_costs(const struct tq_siting *siting);

/* Leaves the nodes in `view->placer.runs`. `shape` is the job's, as the calendar leaves it. */
bool tq_view_place_at(struct tq_view *view, const struct tq_job *job, const struct tq_shape *shape,
                      int64_t start_ms, const struct tq_supply *supply);

#endif
