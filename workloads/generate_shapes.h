/* The requests that generated jobs of each kind make of a group of like nodes. Every one of them
 * fits the group when it is empty. */
#ifndef TQ_WORKLOADS_GENERATE_SHAPES_H
#define TQ_WORKLOADS_GENERATE_SHAPES_H

#include "workloads/generate.h"

/* Nodes with the same cores, memory, GPUs and location. */
struct tq_node_group {
    struct tq_resources node;
    int64_t count;
    double usual_mib_per_core; /* of the site's commonest node */
    size_t location;           /* numbered from 0 */
};

double tq_mib_per_core(struct tq_resources node);

/* Whether it has no GPUs and clearly more memory a core than is usual at the site. */
bool tq_group_is_memory_rich(const struct tq_node_group *group);

struct tq_shape {
    struct tq_request request;
    double weight;        /* how often a burst has this shape */
    size_t largest_burst; /* as many as fill the group */
};

/* Sizes double, so no kind has more than 32, and each comes with 3 amounts of memory. */
#define TQ_MAX_SHAPES 96

/* From small to large. */
struct tq_shapes {
    struct tq_shape items[TQ_MAX_SHAPES];
    size_t count; /* 0 if the group cannot run the kind */
    double total_weight;
};

void tq_list_shapes(const struct tq_node_group *group, enum tq_kind kind, struct tq_shapes *shapes);

/* Both map a quantile, from 0 up to 1, to a draw. */
const struct tq_shape *tq_shape_at(const struct tq_shapes *shapes, double quantile);
size_t tq_burst_size_at(const struct tq_shape *shape, double quantile);

/* The mean over jobs, not over bursts. */
double tq_mean_amount(const struct tq_shapes *shapes, enum tq_resource resource);

#endif
