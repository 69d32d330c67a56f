/* The least capable node that fits, so that GPUs and large memories stay free for jobs that need
 * them; then the one with the fewest idle cores, so that whole nodes stay free too. */
#include "core/base/array.h"
#include "policies/registry.h"

int tq_least_capable_first(const struct tq_node_class *a, const struct tq_node_class *b)
{
    static const enum tq_resource scarcest_first[] = { TQ_MILLIGPUS, TQ_MEMORY_MIB, TQ_MILLICORES };
    for (size_t i = 0; i < TQ_COUNT_OF(scarcest_first); i++) {
        enum tq_resource resource = scarcest_first[i];
        if (a->capacity.of[resource] != b->capacity.of[resource])
            return a->capacity.of[resource] < b->capacity.of[resource] ? -1 : 1;
    }
    return 0;
}

int64_t tq_fewest_idle_first(int64_t idle_millicores)
{
    return idle_millicores;
}

const struct tq_placement tq_best_fit = {
    .name = "best-fit",
    .compare_classes = tq_least_capable_first,
    .score = tq_fewest_idle_first,
    .packs = true,
};
