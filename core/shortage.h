/* Whether a shape fits now. When it does not, its family remembers how many vnodes it was short of,
 * and is not tried again until the nodes released since could make up that number. */
#ifndef TQ_CORE_SHORTAGE_H
#define TQ_CORE_SHORTAGE_H

#include "core/cluster.h"

/* The least memory with which a shape of this family is known not to fit; INT64_MAX if none is. */
int64_t tq_unfit_memory_mib(const struct tq_cluster *cluster, const struct tq_shape *family);

/* Looks at no node but those released. False says nothing. */
static inline bool tq_known_not_to_fit(const struct tq_cluster *cluster,
                                       const struct tq_shape *shape)
{
    return shape->millicores > cluster->idle_millicores ||
           (shape->bucket->short_of.count > 0 &&
            shape->memory_mib >= tq_unfit_memory_mib(cluster, shape->family));
}

/* Counts the slots, and remembers a shortage. */
bool tq_fits_now(const struct tq_cluster *cluster, const struct tq_shape *shape);

#endif
