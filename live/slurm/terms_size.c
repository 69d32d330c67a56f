/* Slurm counts tasks and CPUs, and may leave the nodes open. twinq counts vnodes or totals. */
#include <stdlib.h>

#include "config/slurm_files.h"
#include "live/slurm/terms.h"
#include "live/wire.h"
#include "workloads/sacct_request.h"

struct size {
    int64_t tasks, task_cpus;
    int64_t cpus; /* in all */
    int64_t least_node_cpus;
    /* Of one core: how many threads it has, and how many the job asks for and fills. */
    int64_t threads, asked_threads, used_threads;
    int64_t node_gpus, task_gpus, job_gpus;
    int64_t node_memory_mib, cpu_memory_mib, gpu_memory_mib;
    bool is_exclusive;
};

/* Large enough to be refused by name, and small enough to be multiplied again. */
static int64_t times(int64_t a, int64_t b)
{
    return (tq_wide)a * b > INT32_MAX ? INT32_MAX : a * b;
}

static int64_t take_gpus(struct tq_slurm_terms *terms, const char *list)
{
    struct tq_slurm_gpus gpus = tq_slurm_gpus(tq_log_span(list));
    if (gpus.other.length > 0)
        terms->left_out = "generic resources other than GPUs";
    if (gpus.model.length > 0)
        terms->gpu_model = gpus.model;
    return gpus.count;
}

static int64_t total_of(const struct tq_slurm_request *request, const char *key)
{
    return tq_max(tq_sacct_count(tq_slurm_total(request->totals, key)), 0);
}

/* Without scontrol's word, the total shows it, unless each node has one CPU. */
static bool is_memory_per_cpu(const struct tq_slurm_listed_job *job)
{
    if (job->details.are_known)
        return job->details.is_memory_per_cpu;
    const struct tq_slurm_request *request = &job->request;
    int64_t all_mib = tq_slurm_size_mib(tq_slurm_total(request->totals, "mem"));
    return llabs(all_mib - times(request->memory_mib, total_of(request, "cpu"))) <=
           llabs(all_mib - times(request->memory_mib, total_of(request, "node")));
}

static void read_memory(const struct tq_slurm_listed_job *job, struct size *size)
{
    const struct tq_slurm_request *request = &job->request;
    size->gpu_memory_mib = tq_slurm_gpus(tq_log_span(request->generic.memory_per_gpu)).count;
    if (size->gpu_memory_mib && size->node_gpus + size->task_gpus + size->job_gpus > 0)
        return;
    size->gpu_memory_mib = 0;
    *(is_memory_per_cpu(job) ? &size->cpu_memory_mib : &size->node_memory_mib) =
        request->memory_mib;
    /* No amount means all of a node's memory, and that leaves nothing for any other job. */
    size->is_exclusive |= request->memory_mib == 0 && !job->surroundings.is_memory_ignored;
}

static struct size read_size(struct tq_slurm_terms *terms)
{
    const struct tq_slurm_listed_job *job = terms->job;
    const struct tq_slurm_request *request = &job->request;
    struct size size = {
        .task_cpus = tq_max(request->cpus_per_task, 1),
        .least_node_cpus = request->least_node_cpus,
        .threads = tq_max(job->surroundings.core_threads, 1),
        .node_gpus = take_gpus(terms, request->generic.of_node) +
                     times(take_gpus(terms, request->generic.of_socket),
                           tq_max(request->sockets_per_node, 1)),
        .task_gpus = take_gpus(terms, request->generic.of_task),
        .job_gpus = take_gpus(terms, request->generic.of_job),
        .is_exclusive = *job->details.exclusivity
                            ? !tq_slurm_is(job->details.exclusivity, "NO")
                            : tq_slurm_is(request->sharing, "NO USER MCS TOPO"),
    };
    /* With --overcommit it has fewer CPUs than tasks. */
    size.cpus = tq_max(request->cpus, size.task_cpus);
    size.tasks = tq_max(tq_min(request->tasks, size.cpus / size.task_cpus), 1);
    size.used_threads = size.asked_threads = request->threads_per_core > 0
                                                 ? tq_min(request->threads_per_core, size.threads)
                                                 : size.threads;
    if (request->tasks_per_core == 1 && size.task_cpus < size.used_threads)
        size.used_threads = size.task_cpus;
    read_memory(job, &size);
    return size;
}

/* Whether something is asked of each node, or limits how many there are. */
static bool goes_by_node(const struct tq_slurm_listed_job *job, const struct size *size)
{
    return job->details.names_node_count || size->is_exclusive || size->node_memory_mib ||
           size->node_gpus || size->job_gpus || size->least_node_cpus > size->task_cpus;
}

/* 0 if the job leaves it open. */
static int64_t count_nodes(const struct tq_slurm_listed_job *job, const struct size *size)
{
    const struct tq_slurm_request *request = &job->request;
    int64_t least = tq_max(total_of(request, "node"), 1);
    int64_t likely = tq_max(least, tq_min(request->nodes, size->tasks));
    if (request->tasks_per_node > 0)
        return tq_max(least, tq_divide_up(size->tasks, request->tasks_per_node));
    /* Without scontrol's word, -N 1 looks like no -N, and one node suits both. */
    bool is_named = job->details.are_known ? job->details.names_node_count : request->nodes == 1;
    if (least > 1 || *job->required_nodes || (is_named && request->most_nodes <= likely))
        return likely;
    /* A total would cut tasks in two. Slurm's guess does not, but it disregards features. */
    if (size->task_cpus > 1 && likely > 1 && goes_by_node(job, size) && !*request->features)
        return likely;
    return size->tasks == 1 && size->job_gpus <= 1 ? 1 : 0;
}

static void grow_to_nodes(const struct tq_slurm_request *request, struct size *size, int64_t nodes)
{
    size->tasks = tq_max(size->tasks, nodes);
    size->job_gpus += times(size->task_gpus, size->tasks);
    /* Even shares of the cores would cut tasks in two, so each node has room for the most. */
    if (size->task_cpus > 1 && nodes > 0)
        size->tasks = times(tq_divide_up(size->tasks, nodes), nodes);
    int64_t gpus = tq_max(size->job_gpus, times(size->node_gpus, tq_max(nodes, 1)));
    int64_t gpu_cpus = tq_slurm_gpus(tq_log_span(request->generic.cpus_per_gpu)).count;
    size->cpus = tq_max(tq_max(size->cpus, times(size->tasks, size->task_cpus)),
                        tq_max(times(gpu_cpus, gpus), times(size->least_node_cpus, nodes)));
    if (size->job_gpus > 0) {
        size->job_gpus = gpus;
        size->node_gpus = 0;
    }
}

/* What a node gives for so many CPUs, if it gives whole cores. */
static int64_t as_whole_cores(const struct size *size, int64_t cpus)
{
    return times(tq_divide_up(cpus, size->used_threads), size->threads);
}

/* Memory goes by the threads that are asked for. */
static int64_t memory_for(const struct size *size, int64_t cpus, int64_t gpus)
{
    return times(size->cpu_memory_mib, cpus / size->threads * size->asked_threads) +
           times(size->gpu_memory_mib, gpus);
}

static void put(json_t *keys, const char *key, int64_t amount)
{
    if (amount > 0)
        tq_json_put_number(keys, key, amount);
}

/* Its tasks may lie anywhere. Those that share a core are one vnode. */
static void put_vnodes(json_t *keys, const struct size *size)
{
    int64_t together = size->task_gpus ? 1 : tq_max(size->used_threads / size->task_cpus, 1);
    int64_t cpus = as_whole_cores(size, size->task_cpus);
    put(keys, "vnodes", tq_divide_up(size->tasks, together));
    put(keys, "cores", cpus);
    put(keys, "gpus", size->task_gpus);
    put(keys, "memory", memory_for(size, cpus, size->task_gpus));
}

static void put_nodes(json_t *keys, const struct size *size, int64_t nodes)
{
    bool are_cpus_even = nodes > 0 && size->cpus % nodes == 0;
    bool are_gpus_even = size->job_gpus == 0 || (nodes > 0 && size->job_gpus % nodes == 0);
    int64_t cpus = as_whole_cores(size, are_cpus_even ? size->cpus / nodes : size->cpus);
    int64_t gpus = size->node_gpus + size->job_gpus / (are_gpus_even ? tq_max(nodes, 1) : 1);
    put(keys, "nodes", nodes);
    put(keys, are_cpus_even ? "cores" : "total_cores", cpus);
    put(keys, are_gpus_even ? "gpus" : "total_gpus", gpus);
    bool is_even = size->cpu_memory_mib ? are_cpus_even : !size->gpu_memory_mib || are_gpus_even;
    put(keys, is_even ? "memory" : "total_memory",
        size->node_memory_mib + memory_for(size, cpus, gpus));
}

void tq_slurm_put_size(struct tq_slurm_terms *terms)
{
    struct size size = read_size(terms);
    terms->nodes = count_nodes(terms->job, &size);
    bool is_by_node = terms->nodes || goes_by_node(terms->job, &size);
    grow_to_nodes(&terms->job->request, &size, terms->nodes);
    if (is_by_node || size.cpus > times(size.tasks, size.task_cpus))
        put_nodes(terms->keys, &size, terms->nodes);
    else
        put_vnodes(terms->keys, &size);
    tq_json_put_flag(terms->keys, "exclusive", size.is_exclusive);
}
