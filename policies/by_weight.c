/* The class of lowest weight, as in Slurm; then the node with the fewest idle cores. */
#include "policies/registry.h"

static int compare_classes(const struct tq_node_class *a, const struct tq_node_class *b)
{
    return (a->weight > b->weight) - (a->weight < b->weight);
}

const struct tq_placement tq_by_weight = {
    .name = "weight",
    .compare_classes = compare_classes,
    .score = tq_fewest_idle_first,
    .packs = true,
};
