#include "live/cluster/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "config/texts.h"

/* That Linux passes to a program, less some room. */
#define LONGEST_ARGUMENT 130000

void tq_slurm_words_add(struct tq_slurm_words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *word = tq_arena_vformat(&words->arena, format, arguments);
    va_end(arguments);
    if (!word || !TQ_RESERVE(words->list, words->list.count + 2)) {
        words->lacks_memory = true;
        return;
    }
    words->list.items[words->list.count++] = word;
    words->list.items[words->list.count] = NULL;
}

void tq_slurm_words_free(struct tq_slurm_words *words)
{
    free(words->list.items);
    tq_arena_free(&words->arena);
}

json_t *tq_hosts_of(const struct tq_launch *launch)
{
    json_t *hosts = json_object();
    for (size_t first = 0, end; first < launch->run_count; first = end) {
        int64_t vnodes = 0;
        for (end = first;
             end < launch->run_count && launch->runs[end].node == launch->runs[first].node; end++)
            vnodes += launch->runs[end].vnodes;
        struct tq_resources held = tq_runs_held(launch->runs + first, end - first);
        json_object_set_new(
            hosts, launch->node_names[first],
            json_pack("{s:I, s:I, s:I, s:I}", "vnodes", (json_int_t)vnodes, "cpus",
                      (json_int_t)tq_max(tq_divide_up(held.of[TQ_MILLICORES], TQ_MILLI), 1),
                      "memory_mib", (json_int_t)held.of[TQ_MEMORY_MIB], "gpus",
                      (json_int_t)tq_divide_up(held.of[TQ_MILLIGPUS], TQ_MILLI)));
    }
    return hosts;
}

/* Each name once; or with a `divisor`, once for each so many of its CPUs. */
static const char *list_names(json_t *hosts, int64_t divisor, struct tq_arena *arena)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    const char *name;
    json_t *host;
    json_object_foreach(out ? hosts : NULL, name, host)
    {
        for (int64_t i = divisor ? tq_json_get_number(host, "cpus", 0) / divisor : 1; i > 0; i--)
            fprintf(out, ",%s", name);
    }
    const char *list =
        out && fclose(out) == 0 && size ? tq_arena_copy(arena, text + 1, size - 1) : NULL;
    free(text);
    return list ? list : "";
}

const char *tq_host_list(json_t *hosts, struct tq_arena *arena)
{
    return list_names(hosts, 0, arena);
}

/* Of one key over the hosts, each divided by that of another if that is not NULL. */
struct spread {
    int64_t least, most, sum;
    bool is_even; /* and without a remainder */
};

static struct spread spread_of(json_t *hosts, const char *key, const char *per)
{
    struct spread spread = { .least = -1, .is_even = true };
    const char *name;
    json_t *host;
    json_object_foreach(hosts, name, host)
    {
        int64_t amount = tq_json_get_number(host, key, 0);
        int64_t divisor = per ? tq_max(tq_json_get_number(host, per, 1), 1) : 1;
        int64_t share = amount / divisor;
        spread.is_even &= amount % divisor == 0 && (spread.least < 0 || share == spread.least);
        spread.least = spread.least < 0 ? share : tq_min(spread.least, share);
        spread.most = tq_max(spread.most, share);
        spread.sum += amount;
    }
    return spread;
}

static bool takes_all_cpus(const struct tq_cluster *cluster, json_t *hosts)
{
    const char *name;
    json_t *host;
    json_object_foreach(hosts, name, host)
    {
        const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
        if (node &&
            node->capacity.of[TQ_MILLICORES] > tq_json_get_number(host, "cpus", 0) * TQ_MILLI)
            return false;
    }
    return true;
}

bool tq_needs_steering(const struct tq_cluster_attempt *attempt)
{
    json_t *hosts = json_object_get(attempt->note, "hosts");
    return json_object_size(hosts) > 1 && !takes_all_cpus(attempt->cluster, hosts) &&
           (!spread_of(hosts, "cpus", NULL).is_even || tq_cluster_flag(attempt, "is_adopted"));
}

bool tq_has_uneven_gpus(const struct tq_cluster_attempt *attempt)
{
    return !spread_of(json_object_get(attempt->note, "hosts"), "gpus", NULL).is_even;
}

static bool has_all(const struct tq_cluster *cluster, const char *partition, json_t *hosts)
{
    const char *name;
    json_t *host;
    json_object_foreach(hosts, name, host)
    {
        const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
        if (!node || !tq_list_has(node->partitions, partition))
            return false;
    }
    return true;
}

/* The one that is named as the job's queue, or else the first. NULL if none has all the hosts. */
static const char *choose_partition(const struct tq_cluster *cluster, const char *queue,
                                    json_t *hosts)
{
    const struct tq_name_list *managed = &tq_cluster_settings(cluster)->partitions;
    const char *chosen = NULL;
    for (size_t i = 0; i < managed->count; i++)
        if ((!chosen || strcmp(managed->names[i], queue) == 0) &&
            has_all(cluster, managed->names[i], hosts))
            chosen = managed->names[i];
    return chosen;
}

static int64_t least_memory_per_cpu_mib(const struct tq_cluster *cluster, json_t *hosts)
{
    int64_t least_mib = TQ_MAX_AMOUNT;
    const char *name;
    json_t *host;
    json_object_foreach(hosts, name, host)
    {
        const struct tq_resources *has = &tq_cluster_node(cluster, name)->capacity;
        least_mib = tq_min(least_mib, has->of[TQ_MEMORY_MIB] * TQ_MILLI /
                                          tq_max(has->of[TQ_MILLICORES], TQ_MILLI));
    }
    return tq_max(least_mib, 1);
}

static void ask_for_memory(const struct tq_cluster *cluster, json_t *hosts,
                           struct tq_slurm_words *words)
{
    struct spread memory = spread_of(hosts, "memory_mib", NULL);
    struct spread per_cpu = spread_of(hosts, "memory_mib", "cpus");
    /* To Slurm, no memory and no default both mean all that a node has. */
    if (memory.sum == 0 && !cluster->traits.enforces_memory)
        tq_slurm_words_add(words, "--mem-per-cpu=1M");
    else if (memory.sum == 0 && !cluster->traits.has_memory_default)
        tq_slurm_words_add(words, "--mem-per-cpu=%" PRId64 "M",
                           least_memory_per_cpu_mib(cluster, hosts));
    else if (memory.sum > 0 && memory.is_even)
        tq_slurm_words_add(words, "--mem=%" PRId64 "M", memory.least);
    else if (memory.sum > 0 && !per_cpu.is_even && takes_all_cpus(cluster, hosts))
        tq_slurm_words_add(words, "--mem=0");
    else if (memory.sum > 0)
        tq_slurm_words_add(words, "--mem-per-cpu=%" PRId64 "M", tq_max(per_cpu.least, 1));
}

static bool has_idle_gpus(const struct tq_cluster *cluster, json_t *hosts, int64_t count)
{
    const char *name;
    json_t *host;
    json_object_foreach(hosts, name, host)
    {
        const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
        if (node->capacity.of[TQ_MILLIGPUS] - node->allocated.of[TQ_MILLIGPUS] < count * TQ_MILLI)
            return false;
    }
    return true;
}

/* Returns the CPUs of each of Slurm's tasks: one, so that srun and mpiexec start a rank for each
 * core, unless GPUs can only be asked for by the vnode. */
static int64_t ask_for_gpus(const struct tq_cluster *cluster, json_t *hosts,
                            struct tq_slurm_words *words)
{
    struct spread gpus = spread_of(hosts, "gpus", NULL);
    struct spread vnode_gpus = spread_of(hosts, "gpus", "vnodes");
    struct spread vnode_cpus = spread_of(hosts, "cpus", "vnodes");
    if (gpus.sum == 0)
        return 1;
    if (!gpus.is_even && vnode_gpus.is_even && vnode_cpus.is_even) {
        tq_slurm_words_add(words, "--gpus-per-task=%" PRId64, vnode_gpus.least);
        tq_slurm_words_add(words, "--cpus-per-task=%" PRId64, vnode_cpus.least);
        return vnode_cpus.least;
    }
    /* Slurm has no way to steer GPUs that the cores do not follow. One too many beats too few. */
    if (gpus.is_even || has_idle_gpus(cluster, hosts, gpus.most))
        tq_slurm_words_add(words, "--gres=gpu:%" PRId64, gpus.most);
    else if (gpus.least > 0)
        tq_slurm_words_add(words, "--gpus=%" PRId64, gpus.sum);
    else /* whole nodes, of which some have none; Slurm cannot ask for that but so */
        tq_slurm_words_add(words, "--exclusive");
    return 1;
}

int tq_ask_for_hosts(const struct tq_cluster_attempt *attempt, const char *queue,
                     struct tq_slurm_words *words, struct tq_error *err)
{
    const struct tq_cluster *cluster = attempt->cluster;
    json_t *hosts = json_object_get(attempt->note, "hosts");
    const char *partition = choose_partition(cluster, queue, hosts);
    if (!partition)
        return tq_bad_input(err, "none of server.partitions has all of its nodes, %.300s",
                            tq_host_list(hosts, &words->arena));
    tq_slurm_words_add(words, "--partition=%s", partition);
    ask_for_memory(cluster, hosts, words);
    int64_t task_cpus = ask_for_gpus(cluster, hosts, words);
    struct spread cpus = spread_of(hosts, "cpus", NULL);
    const char *tasks = cluster->traits.places_tasks && tq_needs_steering(attempt)
                            ? list_names(hosts, task_cpus, &words->arena)
                            : "";
    bool lists_tasks = *tasks && strlen(tasks) < LONGEST_ARGUMENT;
    tq_slurm_words_add(words, "--ntasks=%" PRId64, cpus.sum / task_cpus);
    if (cpus.is_even)
        tq_slurm_words_add(words, "--ntasks-per-node=%" PRId64, cpus.least / task_cpus);
    if (lists_tasks)
        tq_slurm_words_add(words, "--distribution=arbitrary");
    else
        tq_slurm_words_add(words, "--nodes=%zu", json_object_size(hosts));
    tq_slurm_words_add(words, "--nodelist=%s",
                       lists_tasks ? tasks : tq_host_list(hosts, &words->arena));
    return 0;
}
