/* Classes as Slurm's nodes, and queues as its partitions. */
#include <string.h>

#include "config/export_parts.h"
#include "core/features.h"

static bool is_in_ranges(const struct tq_node_set *set, uint32_t node)
{
    for (size_t i = 0; i < set->range_count; i++)
        if (node >= set->ranges[i].first && node < set->ranges[i].end)
            return true;
    return !set->range_count;
}

/* The set's nodes as a host list. With `only`, just those of that class. */
static void write_hosts(struct tq_exporter *exporter, const struct tq_node_set *set,
                        const struct tq_node_class *only)
{
    const struct tq_site *site = &exporter->config->site;
    struct tq_site_draft *draft = tq_draft_create();
    if (!tq_draft_has(exporter->scratch, draft))
        return;
    uint32_t first = 0;
    for (size_t c = 0; c < site->class_count; first += site->classes[c++].count) {
        if ((only && only != &site->classes[c]) ||
            !tq_features_match(set->features, &site->classes[c]))
            continue;
        for (uint32_t node = first; node < first + site->classes[c].count; node++) {
            char name[TQ_NODE_NAME_SIZE];
            tq_config_node_name(exporter->config, node, name);
            if (is_in_ranges(set, node) && tq_export_is_plain(exporter, name))
                tq_draft_add_name(draft->top, "hosts", name);
        }
    }
    struct tq_draft_item *hosts = tq_draft_find(draft->top, "hosts");
    if (hosts)
        tq_draft_fold_names(hosts);
    for (const struct tq_draft_item *host = hosts ? hosts->first : NULL; host; host = host->next)
        fprintf(exporter->conf, "%s%s", host->key, host->next ? "," : "");
    if (!hosts)
        fputs("\"\"", exporter->conf);
    tq_draft_has(exporter->scratch, !draft->lacks_memory);
    tq_draft_destroy(draft);
}

/* Slurm takes the lowest weight first, so an order of classes is one of weights. */
static int64_t weight_of(const struct tq_exporter *exporter, const struct tq_node_class *node_class)
{
    const struct tq_site *site = &exporter->config->site;
    const struct tq_placement *placement = exporter->config->policy.placement;
    if (strcmp(placement->name, "weight") == 0)
        return tq_min(node_class->weight, TQ_MAX_WEIGHT - 2);
    int64_t weight = 1;
    for (size_t c = 0; placement->compare_classes && c < site->class_count; c++)
        weight += placement->compare_classes(&site->classes[c], node_class) < 0;
    return weight;
}

static const char *add_plain(struct tq_exporter *exporter, const char *list, const char *name)
{
    return name && tq_export_is_plain(exporter, name) ? tq_export_join(exporter, list, name) : list;
}

static const char *plain_list(struct tq_exporter *exporter, const char *list,
                              const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        list = add_plain(exporter, list, names[i]);
    return list;
}

static void write_text(struct tq_exporter *exporter, const char *key, const char *text)
{
    if (*text)
        fprintf(exporter->conf, " %s=%s", key, text);
}

static void write_number(struct tq_exporter *exporter, const char *key, int64_t number)
{
    if (number)
        fprintf(exporter->conf, " %s=%lld", key, (long long)number);
}

void tq_export_class_hosts(struct tq_exporter *exporter, const struct tq_node_class *node_class)
{
    write_hosts(exporter, &(struct tq_node_set){ 0 }, node_class);
}

void tq_export_class_hardware(struct tq_exporter *exporter, const struct tq_node_class *node_class)
{
    const int64_t *size = node_class->capacity.of;
    const char *model = add_plain(exporter, "", node_class->gpu_model);
    fputs("NodeName=", exporter->conf);
    tq_export_class_hosts(exporter, node_class);
    write_number(
        exporter, "CPUs",
        tq_export_whole(exporter, "A node's cores", size[TQ_MILLICORES], TQ_MILLI, 1, 65533));
    write_number(exporter, "RealMemory", size[TQ_MEMORY_MIB]);
    write_number(exporter, "TmpDisk", size[TQ_DISK_MIB]);
    if (size[TQ_MILLIGPUS])
        fprintf(exporter->conf, " Gres=gpu:%s%s%lld", model, *model ? ":" : "",
                (long long)(size[TQ_MILLIGPUS] / TQ_MILLI));
    struct tq_name_list own = { node_class->features, node_class->feature_count };
    const char *features = plain_list(exporter, "", own.names, own.count);
    if (!tq_export_lists(&own, node_class->name))
        features = add_plain(exporter, features, node_class->name);
    write_text(exporter, "Features", features);
}

static void write_class(struct tq_exporter *exporter, const struct tq_node_class *node_class)
{
    tq_export_class_hardware(exporter, node_class);
    fprintf(exporter->conf, " Weight=%lld\n", (long long)weight_of(exporter, node_class));
    if (node_class->capacity.of[TQ_DISK_MIB])
        tq_export_omit(exporter,
                       "disk: Slurm checks that a node has it, but does not hand it out.");
    if (node_class->elastic_count)
        tq_export_omit(exporter,
                       "nodes.%s.max: all its nodes are listed as always on. Power saving "
                       "needs your own SuspendProgram and ResumeProgram.",
                       node_class->name);
    if (node_class->is_kept || node_class->location)
        tq_export_omit(exporter, "nodes.%s: Slurm has no `kept` or `location`.", node_class->name);
}

void tq_export_nodes(struct tq_exporter *exporter)
{
    const struct tq_site *site = &exporter->config->site;
    if (site->class_count)
        fputs("\n# Nodes. Where you have these already, take only Features and Weight.\n",
              exporter->conf);
    if (tq_site_capacity(site).of[TQ_MILLIGPUS])
        fputs("GresTypes=gpu\n", exporter->conf);
    for (size_t c = 0; c < site->class_count; c++)
        if (site->classes[c].count)
            write_class(exporter, &site->classes[c]);
}

static void write_access(struct tq_exporter *exporter, const struct tq_service *queue)
{
    const struct tq_name_list *of = queue->allowed.of;
    if (of[TQ_USER].count || (of[TQ_ACCOUNT].count && of[TQ_QOS].count)) {
        tq_export_omit(exporter,
                       "queues.%s: a partition cannot admit single users, nor either of "
                       "two lists, so it is open to all.",
                       queue->name);
        return;
    }
    write_text(exporter, "AllowAccounts",
               plain_list(exporter, "", of[TQ_ACCOUNT].names, of[TQ_ACCOUNT].count));
    write_text(exporter, "AllowQos", plain_list(exporter, "", of[TQ_QOS].names, of[TQ_QOS].count));
}

static void write_time(struct tq_exporter *exporter, const char *key, int64_t limit_ms)
{
    if (!limit_ms || limit_ms >= TQ_UNLIMITED_MS)
        return;
    write_text(exporter, key, tq_export_time(exporter, limit_ms, TQ_MINUTE_MS));
    if (limit_ms % TQ_MINUTE_MS)
        tq_export_omit(exporter, "Time limits: Slurm rounds them up to whole minutes.");
}

static void write_billing(struct tq_exporter *exporter)
{
    const struct tq_fairshare_settings *fairshare = &exporter->rules->fairshare;
    const int64_t *weights = fairshare->billing.of;
    if (!fairshare->algorithm ||
        (weights[TQ_MILLICORES] == TQ_MILLI && !weights[TQ_MEMORY_MIB] && !weights[TQ_MILLIGPUS]))
        return;
    fprintf(exporter->conf, " TRESBillingWeights=\"CPU=%.15g",
            (double)weights[TQ_MILLICORES] / 1000);
    if (weights[TQ_MEMORY_MIB])
        fprintf(exporter->conf, ",Mem=%.15gG", (double)weights[TQ_MEMORY_MIB] / 1000);
    if (weights[TQ_MILLIGPUS])
        fprintf(exporter->conf, ",GRES/gpu=%.15g", (double)weights[TQ_MILLIGPUS] / 1000);
    fputc('"', exporter->conf);
}

static void write_partition(struct tq_exporter *exporter, const struct tq_queue_rules *queue,
                            size_t index, bool is_default)
{
    const struct tq_service *service = &queue->service;
    fprintf(exporter->conf, "PartitionName=%s Nodes=", service->name);
    if (queue->nodes.features || queue->nodes.range_count)
        write_hosts(exporter, &queue->nodes, NULL);
    else
        fputs("ALL", exporter->conf);
    write_text(exporter, "Default", is_default ? "YES" : "");
    write_number(exporter, "PriorityTier", exporter->tiers[index]);
    if (exporter->rules->priority.terms[TQ_TERM_QUEUE].weight)
        fprintf(exporter->conf, " PriorityJobFactor=%lld",
                tq_export_whole(exporter, "A queue's priority", service->priority, 1, 0, 65533));
    write_time(exporter, "DefaultTime", queue->default_limit_ms);
    write_time(exporter, "MaxTime", service->bounds.most_limit_ms);
    write_number(exporter, "MinNodes", service->bounds.least_nodes);
    write_number(exporter, "MaxNodes", service->bounds.most_nodes);
    write_number(exporter, "DefMemPerCPU", queue->memory_mib_per_core);
    write_number(exporter, "DefMemPerNode", queue->default_memory_mib);
    write_text(exporter, "OverSubscribe", queue->is_exclusive ? "EXCLUSIVE" : "");
    write_access(exporter, service);
    if (*tq_export_queue_limits(exporter, index))
        fprintf(exporter->conf, " QOS=part_%s", service->name);
    else if (exporter->site.has_limits && exporter->rules->qos_count)
        fputs(" QOS=part_all", exporter->conf);
    write_billing(exporter);
    const char *preemption = exporter->carriers[TQ_QUEUE][index].preemption;
    fprintf(exporter->conf, "%s\n", preemption ? preemption : "");
    if (queue->default_millicores)
        tq_export_omit(exporter, "default_cores: in Slurm it is always 1.");
    if (!queue->memory_mib_per_core && !queue->default_memory_mib &&
        tq_site_capacity(&exporter->config->site).of[TQ_MEMORY_MIB])
        tq_export_omit(exporter,
                       "A queue with no memory_per_core: Slurm gives all of a node's memory "
                       "to a job that names none. Set DefMemPerCPU.");
}

void tq_export_partitions(struct tq_exporter *exporter)
{
    const struct tq_rules *rules = exporter->rules;
    fputs("\n# Partitions\n", exporter->conf);
    if (!rules->queue_count)
        write_partition(exporter, &(struct tq_queue_rules){ .service.name = "batch" }, 0, true);
    size_t usual = 0;
    for (size_t i = 0; i < rules->queue_count; i++)
        usual = rules->queues[i].service.is_default ? i : usual;
    for (size_t i = 0; i < rules->queue_count; i++) {
        const struct tq_queue_rules *queue = &rules->queues[i];
        if (queue->route_count)
            tq_export_omit(exporter,
                           "queues.%s: Slurm has no routing queues. A job can name several "
                           "partitions instead.",
                           queue->service.name);
        else if (tq_export_is_plain(exporter, queue->service.name))
            write_partition(exporter, queue, i, i == usual);
    }
}
