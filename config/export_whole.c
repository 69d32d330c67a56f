/* All the settings of a Slurm that only launches what twinq decides. They hold no policy, so that a
 * reload needs no change in Slurm. */
#include <string.h>

#include "config/export_parts.h"
#include "config/text_stream.h"

#define DAEMONS                                                                                    \
    "\n# The daemons. The user and the folders are those of Debian's packages.\n"                  \
    "ClusterName=twinq\n"                                                                          \
    "SlurmctldHost=%s\n"                                                                           \
    "SlurmUser=slurm\n"                                                                            \
    "StateSaveLocation=/var/lib/slurm/slurmctld\n"                                                 \
    "SlurmdSpoolDir=/var/lib/slurm/slurmd\n"                                                       \
    "SlurmctldLogFile=/var/log/slurm/slurmctld.log\n"                                              \
    "SlurmdLogFile=/var/log/slurm/slurmd.log\n"                                                    \
    "# A node that went down by itself takes jobs again once its slurmd is back.\n"                \
    "ReturnToService=2\n"

static const char scheduling[] =
    "\n# job_submit.lua holds each job of sbatch, salloc and srun until twinq has chosen its "
    "nodes.\n"
    "JobSubmitPlugins=lua\n"
    "# Slurm starts what twinq releases only in its own scheduling runs, so they come often.\n"
    "# Backfill gets a job past one that is stuck, and serves after `twinq handback`.\n"
    "SchedulerType=sched/backfill\n"
    "SchedulerParameters=batch_sched_delay=0,sched_interval=2,bf_interval=5\n"
    "# twinq preempts. It suspends with `scontrol suspend`, which frees a job's CPUs and needs\n"
    "# no setting. With GANG, Slurm would resume such jobs by itself.\n"
    "PreemptMode=OFF\n"
    "\n# Slurm forgets a job five minutes after its end (MinJobAge). A server that was away for\n"
    "# longer finds the outcome in this file, so there is no need for a database.\n"
    "JobCompType=jobcomp/filetxt\n"
    "JobCompLoc=/var/log/slurm/completions\n"
    "\n# No process outlives its job or escapes suspension, and cgroup.conf's limits hold.\n"
    "ProctrackType=proctrack/cgroup\n"
    "TaskPlugin=task/cgroup\n"
    "\n# Jobs share nodes. Each CPU is handed out singly, as twinq counts cores.\n"
    "SelectType=select/cons_tres\n";

/* The least that a core has in any class. 0 if some class has no memory. */
static int64_t core_share_mib(const struct tq_site *site)
{
    int64_t least_mib = TQ_MAX_AMOUNT;
    for (size_t c = 0; c < site->class_count; c++) {
        const int64_t *size = site->classes[c].capacity.of;
        if (site->classes[c].count)
            least_mib =
                tq_min(least_mib, size[TQ_MEMORY_MIB] /
                                      tq_max(tq_divide_up(size[TQ_MILLICORES], TQ_MILLI), 1));
    }
    return least_mib;
}

static bool all_jobs_get_memory(const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++) {
        const struct tq_queue_rules *queue = &rules->queues[i];
        if (!queue->route_count && !queue->memory_mib_per_core && !queue->default_memory_mib)
            return false;
    }
    return rules->queue_count > 0;
}

static void write_memory(struct tq_exporter *exporter)
{
    long long share_mib = core_share_mib(&exporter->config->site);
    if (!share_mib) {
        fputs("SelectTypeParameters=CR_CPU\n", exporter->conf);
        tq_export_omit(exporter,
                       "Not all nodes have `memory`, so Slurm neither counts nor limits it.");
        return;
    }
    fprintf(exporter->conf,
            "SelectTypeParameters=CR_CPU_Memory\n"
            "# A job that names no memory would else get all of a node's.\nDefMemPerCPU=%lld\n",
            share_mib);
    if (!all_jobs_get_memory(exporter->rules))
        tq_export_omit(
            exporter,
            "Give every queue a memory_per_core. A job of qsub or `twinq submit` that "
            "names no memory holds %lldM a core in Slurm, which twinq does not count, so "
            "others may wait there for it.",
            share_mib);
}

static void write_scratch(struct tq_exporter *exporter)
{
    const char *scratch = exporter->config->server.scratch;
    if (!tq_site_capacity(&exporter->config->site).of[TQ_DISK_MIB])
        return;
    if (scratch && strpbrk(scratch, "\"#\\\r\n"))
        tq_export_omit(exporter, "server.scratch: slurm.conf cannot hold this name, so Slurm "
                                 "compares each node's `disk` with its /tmp.");
    else
        fprintf(exporter->conf, "# Where slurmd looks for TmpDisk.\nTmpFS=\"%s\"\n",
                scratch ? scratch : "/var/tmp");
}

static void write_nodes(struct tq_exporter *exporter)
{
    const struct tq_site *site = &exporter->config->site;
    fputs("\n# Each node has its machine's `hostname -s`. Slurm drains one that has less than is\n"
          "# written here; `slurmd -C` prints what a machine has.\n",
          exporter->conf);
    write_scratch(exporter);
    if (tq_site_capacity(site).of[TQ_MILLIGPUS])
        fputs("GresTypes=gpu\n", exporter->conf);
    for (const struct tq_node_class *one = site->classes; one < site->classes + site->class_count;
         one++) {
        if (!one->count)
            continue;
        tq_export_class_hardware(exporter, one);
        fputc('\n', exporter->conf);
        if (one->elastic_count)
            tq_export_omit(exporter,
                           "nodes.%s.max: all its nodes are listed, so each name must resolve.",
                           one->name);
    }
}

static const struct tq_queue_rules *find_queue(const struct tq_rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        if (strcmp(rules->queues[i].service.name, name) == 0)
            return &rules->queues[i];
    return NULL;
}

/* The default queue's, or else the first. */
static const char *default_partition(const struct tq_exporter *exporter)
{
    const struct tq_name_list *partitions = &exporter->config->server.partitions;
    for (size_t i = 0; i < partitions->count; i++) {
        const struct tq_queue_rules *queue = find_queue(exporter->rules, partitions->names[i]);
        if (queue && queue->service.is_default)
            return partitions->names[i];
    }
    return partitions->names[0];
}

static void write_partition(struct tq_exporter *exporter, const char *name)
{
    const struct tq_queue_rules *queue = find_queue(exporter->rules, name);
    fprintf(exporter->conf, "PartitionName=%s Nodes=ALL%s", name,
            strcmp(name, default_partition(exporter)) == 0 ? " Default=YES" : "");
    /* Slurm fills this in before twinq sees the job. */
    if (queue && (queue->default_memory_mib || queue->memory_mib_per_core) &&
        core_share_mib(&exporter->config->site))
        fprintf(exporter->conf, " DefMemPer%s=%lld", queue->memory_mib_per_core ? "CPU" : "Node",
                (long long)(queue->memory_mib_per_core ? queue->memory_mib_per_core
                                                       : queue->default_memory_mib));
    fputc('\n', exporter->conf);
}

static void write_partitions(struct tq_exporter *exporter)
{
    const struct tq_name_list *partitions = &exporter->config->server.partitions;
    fputs("\n# A job's partition names its queue in twinq, which keeps the queue's nodes and "
          "limits.\n",
          exporter->conf);
    for (size_t i = 0; i < partitions->count; i++) {
        const struct tq_name_list earlier = { partitions->names, i };
        if (!tq_export_lists(&earlier, partitions->names[i]) &&
            tq_export_is_plain(exporter, partitions->names[i]))
            write_partition(exporter, partitions->names[i]);
    }
    for (size_t i = 0; i < exporter->rules->queue_count; i++) {
        const char *name = exporter->rules->queues[i].service.name;
        if (!tq_export_lists(partitions, name))
            tq_export_omit(exporter,
                           "queues.%s: sbatch can name it only if it is in server.partitions.",
                           name);
    }
}

static void write_slurm_conf(struct tq_exporter *exporter)
{
    fputs(scheduling, exporter->conf);
    write_memory(exporter);
    tq_export_licences(exporter);
    write_nodes(exporter);
    write_partitions(exporter);
}

static void write_gres_conf(struct tq_exporter *exporter)
{
    const struct tq_site *site = &exporter->config->site;
    fputs("\n# The devices of each node's GPUs. These are NVIDIA's; AMD's are /dev/dri/renderD*.\n",
          exporter->conf);
    for (const struct tq_node_class *one = site->classes; one < site->classes + site->class_count;
         one++) {
        long long count = one->capacity.of[TQ_MILLIGPUS] / TQ_MILLI;
        if (!one->count || !count)
            continue;
        fputs("NodeName=", exporter->conf);
        tq_export_class_hosts(exporter, one);
        fputs(" Name=gpu", exporter->conf);
        if (one->gpu_model && tq_export_is_plain(exporter, one->gpu_model))
            fprintf(exporter->conf, " Type=%s", one->gpu_model);
        if (count > 1)
            fprintf(exporter->conf, " File=/dev/nvidia[0-%lld]\n", count - 1);
        else
            fputs(" File=/dev/nvidia0\n", exporter->conf);
    }
}

static void write_cgroup_conf(struct tq_exporter *exporter)
{
    fputs("\n# A job keeps to the CPUs and the GPUs that it was given.\n"
          "ConstrainCores=yes\nConstrainDevices=yes\n",
          exporter->conf);
    if (core_share_mib(&exporter->config->site))
        fputs("# And to its memory, which it cannot stretch by swapping.\n"
              "ConstrainRAMSpace=yes\nConstrainSwapSpace=yes\n",
              exporter->conf);
}

/* Returns false without memory. */
static bool write_file(struct tq_exporter *exporter, const char *opening,
                       void (*write_rest)(struct tq_exporter *), char **text)
{
    size_t size;
    exporter->conf = tq_text_stream_open(text, &size);
    if (!exporter->conf)
        return false;
    fprintf(exporter->conf, TQ_WHOLE_SLURM_TITLE "%s", opening);
    write_rest(exporter);
    return tq_export_close(exporter->conf) && !exporter->scratch->lacks_memory;
}

static int check(const struct tq_config *config, const char *controller, struct tq_error *err)
{
    if (!*controller || controller[strspn(controller, TQ_SLURM_PLAIN_CHARACTERS)])
        return tq_bad_input(err, "--controller must be a host's name, as `hostname -s` prints it");
    if (!tq_site_node_count(&config->site))
        return tq_bad_input(err,
                            "the site has no `nodes`; name the machines that Slurm is to have");
    if (config->server.executor != TQ_EXECUTOR_SLURM)
        return tq_bad_input(err, "the site does not run jobs through Slurm; give it "
                                 "`server: {executor: slurm, partitions: [batch]}`");
    return 0;
}

int tq_export_whole_slurm(const struct tq_config *config, const char *controller,
                          struct tq_whole_slurm *whole, struct tq_error *err)
{
    *whole = (struct tq_whole_slurm){ 0 };
    if (check(config, controller, err) != 0)
        return -1;
    size_t size;
    struct tq_exporter exporter = { .config = config,
                                    .rules = &config->rules,
                                    .scratch = tq_draft_create(),
                                    .omissions = tq_text_stream_open(&whole->cautions, &size) };
    bool is_whole = exporter.scratch && exporter.omissions &&
                    write_file(&exporter, tq_draft_format(exporter.scratch, DAEMONS, controller),
                               write_slurm_conf, &whole->slurm_conf) &&
                    write_file(&exporter, "", write_gres_conf, &whole->gres_conf) &&
                    write_file(&exporter, "", write_cgroup_conf, &whole->cgroup_conf);
    is_whole &= tq_export_close(exporter.omissions);
    tq_draft_destroy(exporter.scratch);
    return is_whole ? 0 : tq_out_of_memory(err);
}
