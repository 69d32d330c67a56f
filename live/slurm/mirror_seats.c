#include "live/slurm/mirror_seats.h"

#include <stdlib.h>

#include "live/slurm/spelling.h"
#include "workloads/sacct_record.h"

bool tq_seating_init(struct tq_seating *seating, const struct tq_config *config,
                     const struct tq_slurm_listing *listing)
{
    const struct tq_site *site = &config->site;
    *seating = (struct tq_seating){ config, .nodes = calloc(tq_site_node_count(site) + 1,
                                                            sizeof *seating->nodes) };
    for (size_t at = 0, node = 0; seating->nodes && at < site->class_count; at++)
        for (uint32_t n = 0; n < site->classes[at].count; n++)
            seating->nodes[node++].capacity = &site->classes[at].capacity;
    uint32_t node;
    for (size_t at = 0; seating->nodes && at < listing->node_count; at++)
        if (tq_find_node(config, listing->nodes[at].name, &node))
            seating->nodes[node].allocated = listing->nodes[at].allocated;
    return seating->nodes;
}

/* Gives each node of the list a run that holds `each`. */
static int add_runs(struct tq_seating *seating, const char *list, struct tq_resources each,
                    struct tq_error *err)
{
    struct tq_names names = { 0 };
    int status = tq_slurm_add_hosts(&names, list, err);
    for (size_t at = 0; status == 0 && at < names.texts.count; at++) {
        struct tq_run run = { .vnodes = 1, .held = each };
        if (tq_find_node(seating->config, names.texts.items[at], &run.node) &&
            !TQ_PUSH(seating->runs, run))
            status = tq_out_of_memory(err);
    }
    tq_names_free(&names);
    return status;
}

static struct tq_resources totals_of(const struct tq_slurm_request *request)
{
    int64_t nodes = tq_max(request->nodes, 1);
    int64_t gpus = tq_max(tq_slurm_gpus(tq_log_span(request->generic.of_job)).count,
                          tq_slurm_gpus(tq_log_span(request->generic.of_node)).count * nodes);
    gpus = tq_max(gpus, tq_sacct_count(tq_slurm_total(request->totals, "gres/gpu")));
    return (struct tq_resources){ {
        [TQ_MILLICORES] = tq_max(request->cpus, 1) * TQ_MILLI,
        [TQ_MEMORY_MIB] = tq_slurm_size_mib(tq_slurm_total(request->totals, "mem")),
        [TQ_MILLIGPUS] = tq_min(gpus, INT32_MAX) * TQ_MILLI,
    } };
}

/* Evenly, but what a node has too little allocated for goes to the others. A suspended job's cores
 * are not among those. */
static void share_out(struct tq_seating *seating, enum tq_resource resource, int64_t total,
                      bool is_allocated)
{
    int64_t unit = resource == TQ_MEMORY_MIB ? 1 : TQ_MILLI;
    for (int round = is_allocated ? 0 : 2; round < 3; round++)
        for (size_t at = 0; at < seating->runs.count; at++) {
            struct tq_run *run = &seating->runs.items[at];
            const struct tq_seated_node *node = &seating->nodes[run->node];
            int64_t even = tq_divide_up(total / unit, (int64_t)(seating->runs.count - at)) * unit;
            int64_t room = (round < 2 ? &node->allocated : node->capacity)->of[resource] -
                           (is_allocated ? node->held.of[resource] : 0) - run->held.of[resource];
            int64_t more = tq_max(tq_min(round == 1 ? total : even, room), 0);
            run->held.of[resource] += more;
            total -= more;
        }
}

static int by_node(const void *left, const void *right)
{
    const struct tq_run *a = left, *b = right;
    return (a->node > b->node) - (a->node < b->node);
}

static uint64_t first_devices(int64_t milligpus)
{
    int64_t count = milligpus / TQ_MILLI;
    return count < TQ_MAX_GPUS_PER_NODE ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* Cuts each run to what its node has left, and drops those that get no cores. */
static void take_runs(struct tq_seating *seating, bool is_suspended)
{
    size_t kept = 0;
    if (seating->runs.count > 1)
        qsort(seating->runs.items, seating->runs.count, sizeof *seating->runs.items, by_node);
    for (size_t at = 0; at < seating->runs.count; at++) {
        struct tq_run run = seating->runs.items[at];
        struct tq_seated_node *node = &seating->nodes[run.node];
        struct tq_resources held = node->held;
        if (is_suspended)
            held.of[TQ_MILLICORES] = 0;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            run.held.of[r] = tq_max(tq_min(run.held.of[r], node->capacity->of[r] - held.of[r]), 0);
        if (run.held.of[TQ_MILLICORES] == 0 ||
            (kept > 0 && seating->runs.items[kept - 1].node == run.node))
            continue;
        run.vnode_millicores = run.held.of[TQ_MILLICORES];
        run.devices = first_devices(held.of[TQ_MILLIGPUS] + run.held.of[TQ_MILLIGPUS]) &
                      ~first_devices(held.of[TQ_MILLIGPUS]);
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            node->held.of[r] += r == TQ_MILLICORES && is_suspended ? 0 : run.held.of[r];
        seating->runs.items[kept++] = run;
    }
    seating->runs.count = kept;
}

int tq_seat_listed(struct tq_seating *seating, const struct tq_slurm_listed_job *job,
                   struct tq_error *err)
{
    struct tq_resources totals = totals_of(&job->request);
    int64_t millicores = 0;
    seating->runs.count = 0;
    for (size_t at = 0; at < job->details.holding_count; at++)
        if (add_runs(seating, job->details.holdings[at].nodes, job->details.holdings[at].each, err))
            return -1;
    for (size_t at = 0; at < seating->runs.count; at++)
        millicores += seating->runs.items[at].held.of[TQ_MILLICORES];
    /* scontrol shows whole cores even where threads are handed out singly. */
    if (millicores != totals.of[TQ_MILLICORES]) {
        seating->runs.count = 0;
        if (add_runs(seating, job->nodes, (struct tq_resources){ 0 }, err) != 0)
            return -1;
        for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
            share_out(seating, r, totals.of[r],
                      r != TQ_MILLICORES || job->stage != TQ_SLURM_SUSPENDED);
    }
    take_runs(seating, job->stage == TQ_SLURM_SUSPENDED);
    return 0;
}

int tq_seat_the_rest(struct tq_seating *seating, const char *node_name, struct tq_error *err)
{
    struct tq_run run = { .vnodes = 1 };
    seating->runs.count = 0;
    if (!tq_find_node(seating->config, node_name, &run.node))
        return 0;
    const struct tq_seated_node *node = &seating->nodes[run.node];
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        run.held.of[r] = node->allocated.of[r] - node->held.of[r];
    if (!TQ_PUSH(seating->runs, run))
        return tq_out_of_memory(err);
    take_runs(seating, false);
    return 0;
}

static bool could_share_evenly(const struct tq_seating *seating, const struct tq_resources *total)
{
    for (size_t at = 0; at < seating->runs.count; at++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            if (tq_divide_up(total->of[r], (int64_t)seating->runs.count) >
                seating->nodes[seating->runs.items[at].node].capacity->of[r])
                return false;
    return true;
}

/* The core lets a job stay only on nodes that could hold one of its vnodes. Where a node is too
 * small for an even share, each core is a vnode, and only cores count. */
struct tq_request tq_seated_request(const struct tq_seating *seating)
{
    struct tq_resources total = tq_runs_held(seating->runs.items, seating->runs.count);
    if (could_share_evenly(seating, &total))
        return (struct tq_request){ .total = total,
                                    .vnodes = (uint32_t)seating->runs.count,
                                    .apart = true };
    return (struct tq_request){ .each.of[TQ_MILLICORES] = TQ_MILLI,
                                .vnodes = (uint32_t)(total.of[TQ_MILLICORES] / TQ_MILLI) };
}

void tq_seating_free(struct tq_seating *seating)
{
    free(seating->nodes);
    free(seating->runs.items);
}
