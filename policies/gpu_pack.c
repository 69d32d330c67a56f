/* Keeps whole GPUs, and whole GPU nodes, free: a fraction goes to the tightest gap in any device,
 * and every job with GPUs to the node that has fewest left. Other jobs go as under best-fit. */
#include "core/job.h"
#include "policies/registry.h"

/* Where totals do not divide evenly, the smallest vnode may have none. */
static int64_t largest_milligpus(const struct tq_siting *siting)
{
    return siting->job->shape->parts.items[0].need.of[TQ_MILLIGPUS];
}

static bool has_costs(const struct tq_siting *siting)
{
    return largest_milligpus(siting) > 0;
}

static int64_t cost(const struct tq_siting *siting, const struct tq_offer *offer)
{
    int64_t milligpus = largest_milligpus(siting);
    int64_t tightest = TQ_MILLI;
    for (size_t at = TQ_RESOURCE_COUNT; at < tq_room_width(offer->node_class); at++)
        if (offer->room[at] >= milligpus)
            tightest = tq_min(tightest, offer->room[at]);
    return tightest * (TQ_MAX_GPUS_PER_NODE + 1) * TQ_MILLI + offer->room[TQ_MILLIGPUS];
}

const struct tq_placement tq_gpu_pack = {
    .name = "gpu-pack",
    .compare_classes = tq_least_capable_first,
    .score = tq_fewest_idle_first,
    .packs = true,
    .has_costs = has_costs,
    .cost = cost,
};
