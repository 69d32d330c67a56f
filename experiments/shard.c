#include "experiments/shard.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/units.h"

#define MOST_SHARDS 1000000

int tq_shard_parse(const char *text, struct tq_shard *shard, struct tq_error *err)
{
    const char *slash = strchr(text, '/');
    int64_t number, count;
    if (!slash || !tq_parse_integer(text, (size_t)(slash - text), &number) ||
        !tq_parse_integer(slash + 1, strlen(slash + 1), &count) || number < 0 || count < 1 ||
        number > count || count > MOST_SHARDS)
        return tq_bad_input(err, "--shard takes I/N, such as 2/4, not \"%.64s\"", text);
    *shard = (struct tq_shard){ (size_t)(number % count), (size_t)count, false };
    return 0;
}

/* -1 if it is not set to a whole number. */
static int64_t variable(const char *name)
{
    const char *text = getenv(name);
    int64_t value;
    return text && tq_parse_integer(text, strlen(text), &value) ? value : -1;
}

static struct tq_shard from_launcher(void)
{
    /* A batch script has SLURM_NTASKS though it runs once; only srun sets the step's count. */
    static const char *const names[][2] = { { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
                                            { "PMI_RANK", "PMI_SIZE" },
                                            { "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" } };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++) {
        int64_t rank = variable(names[i][0]), count = variable(names[i][1]);
        if (rank >= 0 && rank < count)
            return (struct tq_shard){ (size_t)rank, (size_t)count, true };
    }
    return (struct tq_shard){ 0 };
}

/* An array of listed numbers, such as 1,4,9, does not say which of them a task is. */
static struct tq_shard from_array(void)
{
    static const char *const names[][5] = {
        { "SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_MIN", "SLURM_ARRAY_TASK_MAX",
          "SLURM_ARRAY_TASK_STEP", "SLURM_ARRAY_TASK_COUNT" },
        { "SGE_TASK_ID", "SGE_TASK_FIRST", "SGE_TASK_LAST", "SGE_TASK_STEPSIZE", NULL },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++) {
        int64_t own = variable(names[i][0]), first = variable(names[i][1]);
        int64_t last = variable(names[i][2]), step = tq_max(variable(names[i][3]), 1);
        if (first < 0 || own < first || own > last || (last - first) / step >= MOST_SHARDS)
            continue;
        int64_t count = (last - first) / step + 1;
        int64_t stated = names[i][4] ? variable(names[i][4]) : -1;
        if (stated < 0 || stated == count)
            return (struct tq_shard){ (size_t)((own - first) / step), (size_t)count, false };
    }
    return (struct tq_shard){ 0 };
}

struct tq_shard tq_shard_from_environment(void)
{
    struct tq_shard shard = from_launcher();
    return shard.count > 1 ? shard : from_array();
}

size_t tq_shard_cores(void)
{
    int64_t ranks = tq_max(variable("OMPI_COMM_WORLD_LOCAL_SIZE"), variable("MPI_LOCALNRANKS"));
    int64_t cores = sysconf(_SC_NPROCESSORS_ONLN) / tq_max(ranks, 1);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = tq_min(cores, CPU_COUNT(&allowed));
    return (size_t)tq_max(cores, 1);
}
