#include "core/shortage.h"

#include "core/job.h"

void tq_shortage_catch_up(const struct tq_cluster *cluster, struct tq_shape *family)
{
    struct tq_bucket *bucket = family->bucket;
    struct tq_part *short_of = &bucket->short_of;
    const struct tq_change_log *releases = &cluster->releases;
    if (!tq_change_log_reaches(releases, bucket->short_at, family->node_count))
        short_of->count = 0;
    /* All of a released node's slots count as new: too many, so at worst the family is
     * tried early. */
    for (; short_of->count > 0 && bucket->short_at < releases->end; bucket->short_at++) {
        const struct tq_node *node =
            &cluster->nodes[tq_change_at(releases, bucket->short_at)->node];
        if (tq_shape_can_use(family, node->class_index))
            short_of->count -= tq_room_slots(node->room, node->node_class, short_of);
    }
}

/* No node has a slot for `part`. Lowers its need of a resource, but not below `least`, for as long
 * as that stays true. */
static void lower(const struct tq_cluster *cluster, const struct tq_shape *family,
                  struct tq_part *part, enum tq_resource resource, int64_t least)
{
    int64_t *need = &part->need.of[resource];
    if (least >= *need)
        return;
    *need = least;
    for (const struct tq_node *node = NULL;
         (node = tq_cluster_next_fit(cluster, family, part, node));)
        *need = node->room[resource] + 1;
}

bool tq_shortage_find(const struct tq_cluster *cluster, struct tq_shape *shape)
{
    struct tq_bucket *bucket = shape->bucket;
    const struct tq_job *root = tq_job_in_bucket(bucket->jobs.root);
    for (size_t p = 0; p < shape->parts.count; p++) {
        const struct tq_part *part = &shape->parts.items[p];
        int64_t slots = tq_cluster_slots(cluster, shape, part, part->count_so_far);
        if (slots >= part->count_so_far)
            continue;
        bucket->short_of = *part;
        bucket->short_of.count = part->count_so_far - slots;
        bucket->short_at = cluster->releases.end;
        /* The smaller jobs of the bucket then need not be tried one by one. */
        if (slots == 0 && root) {
            struct tq_space least = root->subtree.least;
            lower(cluster, shape->family, &bucket->short_of, TQ_MEMORY_MIB, least.memory_mib);
            lower(cluster, shape->family, &bucket->short_of, TQ_DISK_MIB, least.disk_mib);
        }
        return true;
    }
    return false;
}
