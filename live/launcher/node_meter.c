#include "live/launcher/node_meter.h"

#include <stdlib.h>

#include "core/base/units.h"
#include "live/system.h"

#define NO_NODE (-1)

struct tq_metered_node {
    int64_t cpu_ms, memory_bytes;
    struct tq_use_sample use; /* at the last look */
    struct tq_sampler sampler;
    struct tq_node_samples *samples; /* NULL beyond the first nodes */
};

static void begin(struct tq_node_meter *meter, const struct tq_launcher *launcher)
{
    static struct tq_node_samples samples[TQ_MOST_SAMPLED_NODES];
    meter->has_looked = true;
    if (!tq_annex_read(TQ_RECORD_FD, &launcher->heading, &meter->annex))
        return;
    meter->nodes = calloc(meter->annex.node_count, sizeof *meter->nodes);
    for (size_t i = 0; meter->nodes && i < meter->annex.node_count && i < TQ_COUNT_OF(samples); i++)
        meter->nodes[i] = (struct tq_metered_node){
            .sampler.interval_ms = tq_max(launcher->briefing.numbers.sample_interval_ms, 1),
            .samples = &samples[i],
        };
}

/* Each vnode's process leads a session, which its orphans keep. */
static int64_t node_by_vnode(const struct tq_node_meter *meter, size_t process_count, pid_t session)
{
    size_t vnode = 0;
    for (size_t i = 0; i < meter->annex.run_count; i++)
        for (uint64_t left = meter->annex.runs[i].vnodes; left && vnode < process_count; left--)
            if (meter->first_pids[vnode++] == session)
                return (int64_t)meter->annex.runs[i].node;
    return NO_NODE;
}

/* Only where there is a rank for each line of the node file. */
static int64_t node_by_rank(const struct tq_annex *annex, pid_t pid, uid_t uid)
{
    static const char *const names[][2] = { { "OMPI_COMM_WORLD_RANK=", "OMPI_COMM_WORLD_SIZE=" },
                                            { "PMI_RANK=", "PMI_SIZE=" } };
    for (size_t kind = 0; kind < TQ_COUNT_OF(names); kind++) {
        int64_t rank = tq_process_number(pid, uid, names[kind][0]), slots = 0, node = NO_NODE;
        if (rank < 0)
            continue;
        for (size_t i = 0; i < annex->run_count; slots += (int64_t)annex->runs[i++].slots)
            node = rank >= slots ? (int64_t)annex->runs[i].node : node;
        return tq_process_number(pid, uid, names[kind][1]) == slots ? node : NO_NODE;
    }
    return NO_NODE;
}

/* NO_NODE also for one that descends from a known root. */
static int64_t node_of_root(const struct tq_node_meter *meter, const struct tq_briefing *briefing,
                            const tq_seen_processes *all, const struct tq_seen_process *process)
{
    const struct tq_seen_process *known = tq_find_root(all, &meter->roots, process);
    if (known && known->pid != process->pid)
        return NO_NODE;
    if (known && known->start_ticks == process->start_ticks)
        return known->node;
    if (briefing->process_count == 1)
        return node_by_rank(&meter->annex, process->pid, (uid_t)briefing->numbers.uid);
    return tq_find_seen(all, process->parent)
               ? NO_NODE
               : node_by_vnode(meter, briefing->process_count, process->session);
}

static tq_seen_processes see_roots(const struct tq_node_meter *meter,
                                   const struct tq_briefing *briefing, const tq_seen_processes *all)
{
    tq_seen_processes roots = { 0 };
    for (size_t i = 0; i < all->count; i++)
        all->items[i].node = node_of_root(meter, briefing, all, &all->items[i]);
    for (size_t i = 0; i < all->count; i++) {
        const struct tq_seen_process *parent = tq_find_seen(all, all->items[i].parent);
        if (all->items[i].node != NO_NODE && (!parent || parent->node == NO_NODE) &&
            TQ_PUSH(roots, all->items[i]))
            roots.items[roots.count - 1].cpu_ms = 0;
    }
    return roots;
}

static void measure_roots(struct tq_node_meter *meter, const struct tq_briefing *briefing,
                          bool counts_files)
{
    tq_seen_processes all = tq_see_descendants(), roots = see_roots(meter, briefing, &all);
    for (size_t i = 0; i < meter->annex.node_count; i++)
        meter->nodes[i].memory_bytes = 0;
    for (size_t i = 0; roots.count && i < all.count; i++) {
        const struct tq_seen_process *process = &all.items[i];
        struct tq_seen_process *root = tq_find_root(&all, &roots, process);
        if (!root || root->node == 0)
            continue;
        root->cpu_ms += process->cpu_ms;
        meter->nodes[root->node].memory_bytes +=
            counts_files ? process->resident_bytes : tq_process_anonymous_bytes(process->pid);
    }
    for (size_t i = 0; i < roots.count; i++)
        meter->nodes[roots.items[i].node].cpu_ms += tq_cpu_since_ms(&meter->roots, &roots.items[i]);
    free(all.items);
    free(meter->roots.items);
    meter->roots = roots;
}

static void give_rest_to_first(struct tq_node_meter *meter, struct tq_use_sample whole)
{
    struct tq_metered_node *nodes = meter->nodes;
    int64_t cpu_ms = 0, memory_bytes = 0, whole_bytes = whole.memory_mib * TQ_MIB;
    for (size_t i = 1; i < meter->annex.node_count; i++) {
        cpu_ms += nodes[i].cpu_ms;
        memory_bytes += nodes[i].memory_bytes;
    }
    /* A page that processes share is in each, and so they can seem to have more than the whole. */
    for (size_t i = 1; memory_bytes > whole_bytes && i < meter->annex.node_count; i++)
        nodes[i].memory_bytes =
            (int64_t)((double)nodes[i].memory_bytes / (double)memory_bytes * (double)whole_bytes);
    nodes->cpu_ms = tq_max(nodes->cpu_ms, whole.cpu_ms - cpu_ms);
    nodes->memory_bytes = tq_max(whole_bytes - memory_bytes, 0);
}

void tq_node_meter_look(struct tq_node_meter *meter, const struct tq_launcher *launcher,
                        bool counts_files)
{
    if (!meter->has_looked)
        begin(meter, launcher);
    if (!meter->nodes)
        return;
    measure_roots(meter, &launcher->briefing, counts_files);
    give_rest_to_first(meter, launcher->report.use);
    for (size_t i = 0; i < meter->annex.node_count && meter->nodes[i].samples; i++) {
        struct tq_metered_node *node = &meter->nodes[i];
        node->use = (struct tq_use_sample){ launcher->report.use.ran_ms, node->cpu_ms,
                                            tq_divide_up(node->memory_bytes, TQ_MIB) };
        if (tq_sampler_offer_node(&node->sampler, node->use, node->samples))
            tq_annex_write_samples(TQ_RECORD_FD, &launcher->heading, i, node->samples);
    }
}

void tq_node_meter_add_reaped(struct tq_node_meter *meter, pid_t pid, int64_t cpu_ms)
{
    struct tq_seen_process *root = tq_find_seen(&meter->roots, pid);
    if (!root || root->node == 0 || cpu_ms <= root->cpu_ms)
        return;
    meter->nodes[root->node].cpu_ms += cpu_ms - root->cpu_ms;
    root->cpu_ms = cpu_ms;
}

void tq_node_meter_finish(struct tq_node_meter *meter, const struct tq_launcher *launcher)
{
    for (size_t i = 0; meter->nodes && i < meter->annex.node_count && meter->nodes[i].samples;
         i++) {
        struct tq_metered_node *node = &meter->nodes[i];
        tq_sampler_close(&node->sampler, node->use, node->samples->items, node->samples->count);
        tq_annex_write_samples(TQ_RECORD_FD, &launcher->heading, i, node->samples);
    }
    free(meter->annex.runs);
    free(meter->nodes);
    free(meter->roots.items);
}
