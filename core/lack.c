#include "core/lack.h"

#include <string.h>

bool tq_fits_now(const struct tq_cluster *cluster, const struct tq_shape *shape)
{
    for (const struct tq_part *part = shape->parts.items;
         part < shape->parts.items + shape->parts.count; part++)
        if (tq_cluster_slots(cluster, shape, part, part->count_so_far) < part->count_so_far)
            return false;
    return true;
}

/* As tq_cluster_slots, if every core were idle. The index leaves out nodes that have none. */
static int64_t slots_with_all_cores(const struct tq_cluster *cluster, const struct tq_shape *shape,
                                    const struct tq_part *part, int64_t enough)
{
    int64_t slots = 0;
    for (size_t i = 0; i < cluster->node_count && slots < enough; i++) {
        const struct tq_node *node = &cluster->nodes[i];
        int64_t room[TQ_MAX_ROOM_WIDTH];
        if (!tq_shape_can_use(shape, node->class_index))
            continue;
        memcpy(room, node->room, tq_room_width(node->node_class) * sizeof *room);
        room[TQ_MILLICORES] = node->node_class->capacity.of[TQ_MILLICORES];
        slots += tq_room_slots(room, node->node_class, part);
    }
    return slots;
}

#define EXCLUSIVENESS TQ_RESOURCE_COUNT

/* Whether the shape would fit now if it did not need that resource, or to be exclusive. */
static bool fits_without(const struct tq_cluster *cluster, const struct tq_shape *shape, int spared)
{
    for (size_t p = 0; p < shape->parts.count; p++) {
        struct tq_part part = shape->parts.items[p];
        part.exclusive &= spared != EXCLUSIVENESS;
        if (spared != EXCLUSIVENESS)
            part.need.of[spared] = spared == TQ_MILLICORES;
        int64_t slots = spared == TQ_MILLICORES
                            ? slots_with_all_cores(cluster, shape, &part, part.count_so_far)
                            : tq_cluster_slots(cluster, shape, &part, part.count_so_far);
        if (slots < part.count_so_far)
            return false;
    }
    return true;
}

static unsigned lacking_in_all(const struct tq_cluster *cluster,
                               const struct tq_resources *free_by_class,
                               const struct tq_shape *shape)
{
    unsigned lacking = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t free_amount = 0;
        for (size_t i = 0; i < cluster->site->class_count; i++)
            if (tq_shape_can_use(shape, i))
                free_amount += free_by_class[i].of[r];
        lacking |= (unsigned)(free_amount < shape->asked.of[r]) << r;
    }
    return lacking;
}

void tq_name_lacking(const struct tq_cluster *cluster, const struct tq_resources *free_by_class,
                     const struct tq_shape *shape, struct tq_why *why)
{
    why->cause = TQ_CAUSE_RESOURCES;
    why->lacks_empty_nodes =
        shape->request.exclusive && fits_without(cluster, shape, EXCLUSIVENESS);
    if (why->lacks_empty_nodes)
        return;
    unsigned asked = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        asked |= (unsigned)(shape->parts.items[0].need.of[r] > 0) << r;
    if ((why->lacking = asked & lacking_in_all(cluster, free_by_class, shape)))
        return;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        why->lacking |= (unsigned)(asked >> r & 1 && fits_without(cluster, shape, r)) << r;
    if (!why->lacking)
        why->lacking = asked;
}

/* For a job that would fit but for reservations: one of them is on a node that has room for it. */
void tq_name_reservation(struct tq_view *view, const struct tq_job *job, struct tq_why *why)
{
    const struct tq_shape *open = tq_calendar_opening(&view->calendar, job, view->now_ms).shape;
    if (open == job->shape || tq_fits_now(&view->cluster, open))
        return;
    const struct tq_node *node = NULL;
    do
        node = tq_cluster_next_fit(&view->cluster, job->shape, tq_shape_smallest_part(open), node);
    while (tq_shape_can_use(open, node->class_index));
    why->cause = TQ_CAUSE_RESERVATION;
    why->name = tq_calendar_next_closing(&view->calendar, job, node->class_index, view->now_ms)
                    .reservation->name;
}
