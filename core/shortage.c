#include "core/shortage.h"

#include "core/job.h"

int64_t tq_unfit_memory_mib(const struct tq_cluster *cluster, const struct tq_shape *family)
{
    struct tq_bucket *bucket = family->bucket;
    struct tq_part *short_of = &bucket->short_of;
    const struct tq_change_log *releases = &cluster->releases;
    if (!tq_change_log_reaches(releases, bucket->short_at, family->node_count))
        short_of->count = 0;
    /* All of a released node's slots count as new: too many, so at worst the family is tried early.
     */
    for (; short_of->count > 0 && bucket->short_at < releases->end; bucket->short_at++) {
        const struct tq_node *node =
            &cluster->nodes[tq_change_at(releases, bucket->short_at)->node];
        if (tq_shape_can_use(family, node->class_index))
            short_of->count -= tq_room_slots(node->room, node->node_class, short_of);
    }
    return short_of->count > 0 ? short_of->need.of[TQ_MEMORY_MIB] : INT64_MAX;
}

/* No node has a slot for `part`. Lowers its memory for as long as that stays true, down to the
 * least of any job in the bucket, so that those jobs need not be tried one by one. */
static void lower_memory(const struct tq_cluster *cluster, const struct tq_shape *family,
                         struct tq_part *part)
{
    const struct tq_job *root = TQ_OWNER(family->bucket->jobs.root, struct tq_job, in_bucket);
    int64_t *memory_mib = &part->need.of[TQ_MEMORY_MIB];
    if (!root || root->subtree.least_memory_mib >= *memory_mib)
        return;
    *memory_mib = root->subtree.least_memory_mib;
    for (const struct tq_node *node = NULL;
         (node = tq_cluster_next_fit(cluster, family, part, node));)
        *memory_mib = node->room[TQ_MEMORY_MIB] + 1;
}

bool tq_fits_now(const struct tq_cluster *cluster, const struct tq_shape *shape)
{
    struct tq_bucket *bucket = shape->bucket;
    for (size_t p = 0; p < shape->parts.count; p++) {
        const struct tq_part *part = &shape->parts.items[p];
        int64_t slots = tq_cluster_slots(cluster, shape, part, part->count_so_far);
        if (slots >= part->count_so_far)
            continue;
        bucket->short_of = *part;
        bucket->short_of.count = part->count_so_far - slots;
        bucket->short_at = cluster->releases.end;
        if (slots == 0)
            lower_memory(cluster, shape->family, &bucket->short_of);
        return false;
    }
    return true;
}
