/* Names what a waiting job lacks on the nodes, for core/why.c. */
#ifndef TQ_CORE_LACK_H
#define TQ_CORE_LACK_H

#include "core/view.h"
#include "core/why.h"

bool tq_fits_now(const struct tq_cluster *cluster, const struct tq_shape *shape);

/* For a shape that does not fit. `free_by_class` sums the open nodes of each class. */
void tq_name_lacking(const struct tq_cluster *cluster, const struct tq_resources *free_by_class,
                     const struct tq_shape *shape, struct tq_why *why);

/* For a job that fits. It leaves `why` alone unless reservations are in the way. */
void tq_name_reservation(struct tq_view *view, const struct tq_job *job, struct tq_why *why);

#endif
