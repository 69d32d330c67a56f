/* The arithmetic of one node. A room is what is free there, as an array of amounts: the resources
 * in the order of enum tq_resource, then the free thousandths of each GPU. An amount is negative
 * where a node is closed, or where a taker already holds what its victims have yet to give up. */
#ifndef TQ_CORE_ROOM_H
#define TQ_CORE_ROOM_H

#include <stdbool.h>

#include "core/base/array.h"
#include "core/base/seldom.h"
#include "core/base/units.h"
#include "core/site.h"

#define TQ_MAX_ROOM_WIDTH (TQ_RESOURCE_COUNT + TQ_MAX_GPUS_PER_NODE)

typedef TQ_ARRAY(struct tq_run) tq_runs;

/* Some like vnodes of a job. */
struct tq_part {
    struct tq_resources need; /* of each vnode */
    int64_t count;
    int64_t count_so_far; /* with those of the job's earlier parts, none of which is smaller */
    bool apart, exclusive;
};

static inline size_t tq_device_count(const struct tq_node_class *node_class)
{
    return (size_t)node_class->capacity.of[TQ_MILLIGPUS] / TQ_MILLI;
}

static inline size_t tq_room_width(const struct tq_node_class *node_class)
{
    return TQ_RESOURCE_COUNT + tq_device_count(node_class);
}

/* Looks at the resources, not at single GPUs. */
static inline bool tq_room_covers(const int64_t *room, const struct tq_resources *need)
{
    int64_t any_negative = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        any_negative |= room[r] - need->of[r];
    return any_negative >= 0;
}

/* Looks at single GPUs too. */
static inline bool tq_room_is_overdrawn(const int64_t *room, size_t width)
{
    for (size_t at = 0; at < width; at++)
        if (room[at] < 0)
            return true;
    return false;
}

/* Sets `room` to that of an empty node. */
void tq_room_fill(int64_t *room, const struct tq_node_class *node_class);

/* The most GPU that one vnode could get: all the idle devices, or else the largest fraction. */
int64_t tq_room_largest_gpu(const int64_t *room, const struct tq_node_class *node_class);

int64_t tq_room_gpu_slots(const int64_t *room, const struct tq_node_class *node_class,
                          int64_t milligpus);

/* How many vnodes of `part` fit. */
static inline int64_t tq_room_slots(const int64_t *room, const struct tq_node_class *node_class,
                                    const struct tq_part *part)
{
    const int64_t *need = part->need.of;
    if (!tq_room_covers(room, &part->need) ||
        (TQ_SELDOM(part->exclusive) && !tq_room_covers(room, &node_class->capacity)))
        return 0;
    int64_t slots = 1;
    if (!part->apart) {
        slots = room[TQ_MILLICORES] / need[TQ_MILLICORES];
        if (need[TQ_MEMORY_MIB])
            slots = tq_min(slots, room[TQ_MEMORY_MIB] / need[TQ_MEMORY_MIB]);
        if (TQ_SELDOM(need[TQ_DISK_MIB]))
            slots = tq_min(slots, room[TQ_DISK_MIB] / need[TQ_DISK_MIB]);
    }
    if (TQ_SELDOM(need[TQ_MILLIGPUS]))
        slots = tq_min(slots, tq_room_gpu_slots(room, node_class, need[TQ_MILLIGPUS]));
    return slots;
}

/* How many vnodes of `part` fit on an empty node. */
int64_t tq_class_slots(const struct tq_node_class *node_class, const struct tq_part *part);

enum tq_direction {
    TQ_TAKE = -1,
    TQ_GIVE = 1
};

/* What a run holds of each of its devices. */
static inline int64_t tq_run_gpu_share(const struct tq_run *run)
{
    return tq_min(run->held.of[TQ_MILLIGPUS], TQ_MILLI);
}

static inline void tq_room_apply(int64_t *room, const struct tq_run *run,
                                 enum tq_direction direction)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        room[r] += direction * run->held.of[r];
    for (uint64_t rest = run->devices; TQ_SELDOM(rest); rest &= rest - 1)
        room[TQ_RESOURCE_COUNT + __builtin_ctzll(rest)] += direction * tq_run_gpu_share(run);
}

/* A node that could take some vnodes. */
struct tq_offer {
    uint32_t node;
    const struct tq_node_class *node_class;
    const int64_t *room;     /* what is free for the whole of the job's time */
    int64_t idle_millicores; /* at its start */
};

/* Writes the runs of `vnodes` vnodes, which must fit, and returns how many there are. Whole GPUs
 * are the first idle ones; a fraction goes to the fullest device that fits, then to the first. */
size_t tq_offer_runs(const struct tq_offer *offer, const struct tq_part *part, int64_t vnodes,
                     struct tq_run runs[TQ_MAX_GPUS_PER_NODE]);

#endif
