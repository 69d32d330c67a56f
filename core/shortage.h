/* When a shape does not fit now, its family's bucket remembers how many vnodes it was short of.
 * Shapes as large are not tried again until the nodes released since could make up that number. */
#ifndef TQ_CORE_SHORTAGE_H
#define TQ_CORE_SHORTAGE_H

#include "core/cluster.h"

/* Counts the shape's slots. If they are too few, it notes the shortage and returns true. */
bool tq_shortage_find(const struct tq_cluster *cluster, struct tq_shape *shape);

/* Sets the nodes released since against the family's shortage. */
void tq_shortage_catch_up(const struct tq_cluster *cluster, struct tq_shape *family);

static inline bool tq_shortage_lasts(const struct tq_cluster *cluster, struct tq_shape *shape)
{
    if (shape->bucket->short_of.count > 0)
        tq_shortage_catch_up(cluster, shape->family);
    return shape->bucket->short_of.count > 0;
}

/* Whether the shape is known not to fit. It looks at no node but those released. */
static inline bool tq_shortage_rules_out(const struct tq_cluster *cluster, struct tq_shape *shape)
{
    return shape->millicores > cluster->idle_millicores ||
           (tq_shortage_lasts(cluster, shape) &&
            tq_space_within(tq_space_of(shape->bucket->short_of.need.of), shape->space));
}

#endif
