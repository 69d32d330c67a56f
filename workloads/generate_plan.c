#include "workloads/generate_plan.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/names.h"

/* High-memory jobs fill rich nodes only this far: they are large, and pack badly. */
#define RICH_MEMORY_LOAD 0.6
/* What jobs without GPUs get of a site where every node has some. */
#define CPU_LOAD_BESIDE_GPUS 0.04
#define BISECTION_STEPS 128

const struct tq_kind_model tq_kind_models[TQ_KIND_COUNT] = {
    [TQ_KIND_GPU] = { 3 * 3600, TQ_MILLIGPUS },
    [TQ_KIND_HIGH_MEMORY] = { 4 * 3600, TQ_MEMORY_MIB },
    [TQ_KIND_WIDE] = { 3 * 3600, TQ_MILLICORES },
    [TQ_KIND_HIGH_CPU] = { 2 * 3600, TQ_MILLICORES },
    [TQ_KIND_SERIAL] = { 1 * 3600, TQ_MILLICORES },
};

/* Mixes of jobs, in the order of enum tq_kind. */
static const double only_gpu[] = { 1, 0, 0, 0, 0 };
static const double only_high_memory[] = { 0, 1, 0, 0, 0 };
static const double small_cpu[] = { 0, 0, 0, 50, 50 };
static const double without_high_memory[] = { 0, 0, 12, 48, 40 };
static const double without_gpu[] = { 0, 10, 12, 43, 35 };

static int compare_nodes(const void *left, const void *right)
{
    const struct tq_node_group *a = &((const struct tq_planned_group *)left)->nodes;
    const struct tq_node_group *b = &((const struct tq_planned_group *)right)->nodes;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (a->node.of[r] != b->node.of[r])
            return a->node.of[r] < b->node.of[r] ? -1 : 1;
    return (a->location > b->location) - (a->location < b->location);
}

static int number_locations(const struct tq_site *site, struct tq_planned_group *groups,
                            struct tq_error *err)
{
    struct tq_names locations = { 0 };
    size_t number = 0;
    for (size_t i = 0; number < TQ_MAX_LOCATIONS && i < site->class_count; i++)
        if (site->classes[i].location)
            groups[i].nodes.location = number = tq_names_add(&locations, site->classes[i].location);
    tq_names_free(&locations);
    if (number == TQ_NO_NAME)
        return tq_out_of_memory(err);
    return number < TQ_MAX_LOCATIONS
               ? 0
               : tq_bad_input(err, "the site has more than %d locations", TQ_MAX_LOCATIONS);
}

static int group_nodes(const struct tq_site *site, struct tq_plan *plan, struct tq_error *err)
{
    struct tq_planned_group *groups = calloc(site->class_count, sizeof *groups);
    if (!groups)
        return tq_out_of_memory(err);
    plan->groups = groups;
    for (size_t i = 0; i < site->class_count; i++) {
        groups[i].nodes.node = site->classes[i].capacity;
        groups[i].nodes.node.of[TQ_DISK_MIB] = 0;
        groups[i].nodes.count = site->classes[i].count;
    }
    if (number_locations(site, groups, err) != 0)
        return -1;
    qsort(groups, site->class_count, sizeof *groups, compare_nodes);
    size_t count = 0;
    for (size_t i = 0; i < site->class_count; i++) {
        if (count > 0 && compare_nodes(&groups[count - 1], &groups[i]) == 0)
            groups[count - 1].nodes.count += groups[i].nodes.count;
        else if (groups[i].nodes.count > 0)
            groups[count++] = groups[i];
    }
    plan->group_count = count;
    return 0;
}

static void measure_streams(struct tq_planned_group *group)
{
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++) {
        struct tq_shapes shapes;
        tq_list_shapes(&group->nodes, kind, &shapes);
        for (enum tq_resource r = 0; shapes.count && r < TQ_RESOURCE_COUNT; r++)
            group->streams[kind].job_work[r] =
                tq_mean_amount(&shapes, r) * tq_kind_models[kind].mean_runtime_s;
    }
}

static int measure_groups(const struct tq_site *site, struct tq_plan *plan, struct tq_error *err)
{
    struct tq_resources commonest;
    if (!tq_find_commonest_node(site, &commonest))
        return tq_out_of_memory(err);
    for (size_t i = 0; i < plan->group_count; i++) {
        plan->groups[i].nodes.usual_mib_per_core = tq_mib_per_core(commonest);
        measure_streams(&plan->groups[i]);
    }
    return 0;
}

static bool can_run(const struct tq_planned_group *group, enum tq_kind kind)
{
    return group->streams[kind].job_work[TQ_MILLICORES] > 0;
}

/* The load that one job a second puts on a resource of the group. */
static double job_load(const struct tq_planned_group *group, enum tq_kind kind,
                       enum tq_resource resource)
{
    int64_t capacity = group->nodes.node.of[resource] * group->nodes.count;
    return capacity ? group->streams[kind].job_work[resource] / (double)capacity : 0;
}

static double load_on(const struct tq_planned_group *group, enum tq_resource resource)
{
    double load = 0;
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        load += group->streams[kind].jobs_per_s * job_load(group, kind, resource);
    return load;
}

/* Adds jobs in the proportions of `mix`, as far as the group can run them, until some resource has
 * a load of `level`. */
static void fill_group(struct tq_planned_group *group, const double *mix, double level)
{
    double scale = INFINITY;
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++) {
        double added = 0;
        for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
            added += mix[kind] * job_load(group, kind, r);
        if (added > 0)
            scale = fmin(scale, fmax(level - load_on(group, r), 0) / added);
    }
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        if (mix[kind] > 0 && can_run(group, kind))
            group->streams[kind].jobs_per_s += scale * mix[kind];
}

static bool is_for_high_memory(const struct tq_planned_group *group)
{
    return tq_group_is_memory_rich(&group->nodes) && can_run(group, TQ_KIND_HIGH_MEMORY);
}

/* Each group is filled with the jobs that it was bought for. */
static void fit_mix(struct tq_plan *plan)
{
    bool has_cpu_nodes = false;
    bool has_rich_nodes = false;
    for (size_t i = 0; i < plan->group_count; i++) {
        has_cpu_nodes |= !can_run(&plan->groups[i], TQ_KIND_GPU);
        has_rich_nodes |= is_for_high_memory(&plan->groups[i]);
    }
    for (size_t i = 0; i < plan->group_count; i++) {
        struct tq_planned_group *group = &plan->groups[i];
        if (can_run(group, TQ_KIND_GPU)) {
            fill_group(group, only_gpu, 1);
            if (!has_cpu_nodes)
                fill_group(group, small_cpu,
                           fmin(load_on(group, TQ_MILLICORES) + CPU_LOAD_BESIDE_GPUS, 1));
        } else if (is_for_high_memory(group)) {
            fill_group(group, only_high_memory, RICH_MEMORY_LOAD);
            fill_group(group, small_cpu, 1);
        } else {
            fill_group(group, has_rich_nodes ? without_high_memory : without_gpu, 1);
        }
    }
}

/* The jobs a second that bring the kind's resource up to `level` in this group. */
static double rate_to_reach(const struct tq_planned_group *group, enum tq_kind kind, double level)
{
    enum tq_resource resource = tq_kind_models[kind].resource;
    if (!can_run(group, kind))
        return 0;
    return fmax(level - load_on(group, resource), 0) / job_load(group, kind, resource);
}

static double site_rate_to_reach(const struct tq_plan *plan, enum tq_kind kind, double level)
{
    double jobs_per_s = 0;
    for (size_t i = 0; i < plan->group_count; i++)
        jobs_per_s += rate_to_reach(&plan->groups[i], kind, level);
    return jobs_per_s;
}

/* Shares out the jobs of a kind as water fills a basin: the least loaded groups get them first. */
static void pour(struct tq_plan *plan, enum tq_kind kind, double jobs_per_s)
{
    double low = 0;
    double high = 1;
    while (site_rate_to_reach(plan, kind, high) < jobs_per_s)
        high *= 2;
    for (int step = 0; step < BISECTION_STEPS; step++) {
        double middle = (low + high) / 2;
        if (site_rate_to_reach(plan, kind, middle) < jobs_per_s)
            low = middle;
        else
            high = middle;
    }
    for (size_t i = 0; i < plan->group_count; i++)
        plan->groups[i].streams[kind].jobs_per_s = rate_to_reach(&plan->groups[i], kind, high);
}

static int check_site_runs(const struct tq_plan *plan, enum tq_kind kind, struct tq_error *err)
{
    static const char *const needs[TQ_KIND_COUNT] = {
        [TQ_KIND_GPU] = "a node with GPUs",
        [TQ_KIND_HIGH_MEMORY] = "a node with well over one core's usual share of memory",
        [TQ_KIND_WIDE] = "two nodes that are alike",
        [TQ_KIND_HIGH_CPU] = "a node with two cores or more",
        [TQ_KIND_SERIAL] = "a node",
    };
    for (size_t i = 0; i < plan->group_count; i++)
        if (can_run(&plan->groups[i], kind))
            return 0;
    return tq_bad_input(err, "the mix has %s jobs, which need %s", tq_kind_name(kind), needs[kind]);
}

static int follow_mix(struct tq_plan *plan, const double *mix, struct tq_error *err)
{
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++) {
        if (mix[kind] == 0)
            continue;
        if (check_site_runs(plan, kind, err) != 0)
            return -1;
        pour(plan, kind, mix[kind]);
    }
    double busiest = 0;
    for (size_t i = 0; i < plan->group_count; i++)
        for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
            busiest = fmax(busiest, load_on(&plan->groups[i], r));
    for (size_t i = 0; i < plan->group_count; i++)
        for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
            plan->groups[i].streams[kind].jobs_per_s /= busiest;
    return 0;
}

int tq_plan_workload(const struct tq_site *site, const double mix[TQ_KIND_COUNT],
                     struct tq_plan *plan, struct tq_error *err)
{
    *plan = (struct tq_plan){ 0 };
    if (tq_site_node_count(site) == 0)
        return tq_bad_input(err, "the site has no nodes to make jobs for");
    if (group_nodes(site, plan, err) != 0 || measure_groups(site, plan, err) != 0)
        return -1;
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        if (mix[kind] > 0)
            return follow_mix(plan, mix, err);
    fit_mix(plan);
    return 0;
}
