#include "workloads/generate_shapes.h"

#include <assert.h>
#include <math.h>

#define RICH_FACTOR 1.5
/* A GPU job takes this much of the cores that go with its GPUs, which leaves a few to spare. */
#define GPU_CORE_SHARE 0.875
/* On rich nodes, ordinary jobs count on no more than this share of the memory. */
#define ORDINARY_MEMORY_SHARE 0.5

static const struct {
    size_t jobs;
    double chance;
} bursts[] = { { 1, 0.80 }, { 2, 0.08 }, { 4, 0.05 }, { 8, 0.04 }, { 16, 0.02 }, { 40, 0.01 } };

struct listing {
    const struct tq_node_group *group;
    struct tq_shapes *shapes;
    int64_t cores, mib, gpus; /* of a node; whole cores, and at least one */
};

double tq_mib_per_core(struct tq_resources node)
{
    return (double)(node.of[TQ_MEMORY_MIB] * TQ_MILLI) / (double)node.of[TQ_MILLICORES];
}

bool tq_group_is_memory_rich(const struct tq_node_group *group)
{
    return !group->node.of[TQ_MILLIGPUS] && group->node.of[TQ_MEMORY_MIB] &&
           tq_mib_per_core(group->node) >= RICH_FACTOR * group->usual_mib_per_core;
}

/* People ask for round amounts. */
static int64_t round_memory_down(double mib)
{
    int64_t step = 1;
    if (mib >= 512)
        step = mib >= 4096 ? 1024 : 128;
    return (int64_t)mib / step * step;
}

static void add_shape(const struct listing *listing, int64_t nodes, struct tq_resources each,
                      double weight)
{
    const struct tq_node_group *group = listing->group;
    struct tq_shapes *shapes = listing->shapes;
    /* A node may have less than one core. */
    each.of[TQ_MILLICORES] = tq_min(each.of[TQ_MILLICORES], group->node.of[TQ_MILLICORES]);
    int64_t on_a_node = INT64_MAX;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (each.of[r])
            on_a_node = tq_min(on_a_node, group->node.of[r] / each.of[r]);
    assert(shapes->count < TQ_MAX_SHAPES && on_a_node > 0 && nodes <= group->count);
    shapes->items[shapes->count++] = (struct tq_shape){
        .request = { .each = each, .vnodes = (uint32_t)nodes, .apart = true },
        .weight = weight,
        .largest_burst = (size_t)(on_a_node * (group->count / nodes)),
    };
    shapes->total_weight += weight;
}

/* Adds a size with a quarter, a half and three quarters of the memory that goes with it. */
static void add_size(const struct listing *listing, int64_t nodes, struct tq_resources each,
                     double due_mib, double weight)
{
    for (int quarters = 1; quarters <= 3; quarters++) {
        each.of[TQ_MEMORY_MIB] = round_memory_down(due_mib * quarters / 4);
        add_shape(listing, nodes, each, weight);
    }
}

static void add_ordinary(const struct listing *listing, int64_t nodes, int64_t cores, double weight)
{
    const struct tq_node_group *group = listing->group;
    double share = tq_group_is_memory_rich(group) ? ORDINARY_MEMORY_SHARE : 1;
    double due_mib =
        (double)cores * fmin(group->usual_mib_per_core, share * tq_mib_per_core(group->node));
    add_size(listing, nodes, (struct tq_resources){ .of[TQ_MILLICORES] = cores * TQ_MILLI },
             fmin(due_mib, (double)listing->mib), weight);
}

/* Doubles, but ends with `most` itself. */
static int64_t next_size(int64_t size, int64_t most)
{
    return size == most ? size + 1 : tq_min(size * 2, most);
}

/* A job that takes over half of a group, or a quarter of its nodes, wastes much by draining it. */
static int64_t most_on_one_node(const struct listing *listing, int64_t on_a_node)
{
    return listing->group->count > 1 ? on_a_node : on_a_node / 2;
}

static int64_t most_nodes(const struct listing *listing)
{
    return listing->group->count / 4;
}

static double width_weight(int64_t nodes)
{
    return 1 / sqrt((double)nodes);
}

static void list_serial(const struct listing *listing)
{
    add_ordinary(listing, 1, 1, 1);
}

static void list_high_cpu(const struct listing *listing)
{
    if (listing->cores < 2)
        return;
    /* Each high-memory job needs a core beside its memory. */
    int64_t most = tq_group_is_memory_rich(listing->group)
                       ? listing->cores / 2
                       : most_on_one_node(listing, listing->cores);
    most = tq_max(most, 2);
    for (int64_t cores = 2; cores <= most; cores = next_size(cores, most))
        add_ordinary(listing, 1, cores, 1);
}

static void list_wide(const struct listing *listing)
{
    if (listing->group->count < 2)
        return;
    for (int64_t nodes = 2; nodes <= tq_max(most_nodes(listing), 2); nodes *= 2)
        add_ordinary(listing, nodes, listing->cores, width_weight(nodes));
}

static void list_high_memory(const struct listing *listing)
{
    static const int eighths[] = { 1, 2, 3, 4, 6 };
    for (size_t i = 0; i < TQ_COUNT_OF(eighths); i++) {
        int64_t mib = round_memory_down((double)listing->mib * eighths[i] / 8);
        struct tq_resources each = { .of = { [TQ_MILLICORES] = TQ_MILLI, [TQ_MEMORY_MIB] = mib } };
        if ((double)mib > listing->group->usual_mib_per_core)
            add_shape(listing, 1, each, 1.0 / (double)(i + 2));
    }
}

static void add_gpus(const struct listing *listing, int64_t nodes, int64_t milligpus, double weight)
{
    const int64_t *node = listing->group->node.of;
    double share = (double)milligpus / (double)node[TQ_MILLIGPUS];
    int64_t millicores = (int64_t)(GPU_CORE_SHARE * share * (double)node[TQ_MILLICORES]);
    int64_t whole = tq_max(millicores / TQ_MILLI, 1) * TQ_MILLI;
    /* Where cores are scarce, a whole one would leave GPUs without any. */
    bool can_be_whole = (double)whole <= share * (double)node[TQ_MILLICORES];
    struct tq_resources each = { .of = { [TQ_MILLICORES] =
                                             can_be_whole ? whole : tq_max(millicores, 1),
                                         [TQ_MILLIGPUS] = milligpus } };
    add_size(listing, nodes, each, share * (double)listing->mib, weight);
}

static void list_gpu(const struct listing *listing)
{
    if (!listing->gpus)
        return;
    add_gpus(listing, 1, TQ_MILLI / 4, 0.25);
    add_gpus(listing, 1, TQ_MILLI / 2, 0.25);
    int64_t most = tq_max(most_on_one_node(listing, listing->gpus), 1);
    for (int64_t gpus = 1; gpus <= most; gpus = next_size(gpus, most))
        add_gpus(listing, 1, gpus * TQ_MILLI, 1 / (double)gpus);
    for (int64_t nodes = 2; nodes <= most_nodes(listing); nodes *= 2)
        add_gpus(listing, nodes, most * TQ_MILLI, width_weight(nodes) / (double)(2 * most));
}

void tq_list_shapes(const struct tq_node_group *group, enum tq_kind kind, struct tq_shapes *shapes)
{
    static void (*const listers[])(const struct listing *) = {
        [TQ_KIND_GPU] = list_gpu,       [TQ_KIND_HIGH_MEMORY] = list_high_memory,
        [TQ_KIND_WIDE] = list_wide,     [TQ_KIND_HIGH_CPU] = list_high_cpu,
        [TQ_KIND_SERIAL] = list_serial,
    };
    const int64_t *node = group->node.of;
    struct listing listing = { group, shapes, tq_max(node[TQ_MILLICORES] / TQ_MILLI, 1),
                               node[TQ_MEMORY_MIB], node[TQ_MILLIGPUS] / TQ_MILLI };
    shapes->count = 0;
    shapes->total_weight = 0;
    listers[kind](&listing);
}

const struct tq_shape *tq_shape_at(const struct tq_shapes *shapes, double quantile)
{
    double left = quantile * shapes->total_weight;
    size_t i = 0;
    for (; i + 1 < shapes->count && left >= shapes->items[i].weight; i++)
        left -= shapes->items[i].weight;
    return &shapes->items[i];
}

static size_t burst_size(const struct tq_shape *shape, size_t index)
{
    return bursts[index].jobs < shape->largest_burst ? bursts[index].jobs : shape->largest_burst;
}

size_t tq_burst_size_at(const struct tq_shape *shape, double quantile)
{
    size_t i = 0;
    for (; i + 1 < TQ_COUNT_OF(bursts) && quantile >= bursts[i].chance; i++)
        quantile -= bursts[i].chance;
    return burst_size(shape, i);
}

double tq_mean_amount(const struct tq_shapes *shapes, enum tq_resource resource)
{
    double jobs = 0;
    double amount = 0;
    for (size_t i = 0; i < shapes->count; i++) {
        const struct tq_shape *shape = &shapes->items[i];
        double mean_burst = 0;
        for (size_t b = 0; b < TQ_COUNT_OF(bursts); b++)
            mean_burst += bursts[b].chance * (double)burst_size(shape, b);
        jobs += shape->weight * mean_burst;
        amount += shape->weight * mean_burst * (double)tq_request_amount(&shape->request, resource);
    }
    return amount / jobs;
}
