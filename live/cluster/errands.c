#include "live/cluster/errands.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "live/batch/batch.h"
#include "live/paths.h"
#include "live/srun_errors.h"

#define HOOKS_AT_ONCE 64
#define SWEEPS_AT_ONCE 8

void tq_cluster_open_errands(struct tq_cluster *cluster)
{
    tq_runner_init(&cluster->errands.hook_runner, cluster->setting.loop, HOOKS_AT_ONCE);
    tq_runner_init(&cluster->errands.sweep_runner, cluster->setting.loop, SWEEPS_AT_ONCE);
    cluster->errands.sweeps = json_object();
}

void tq_cluster_close_errands(struct tq_cluster *cluster)
{
    tq_runner_close(&cluster->errands.hook_runner);
    tq_runner_close(&cluster->errands.sweep_runner);
    json_decref(cluster->errands.sweeps);
}

bool tq_cluster_send_errand(struct tq_cluster *cluster, struct tq_runner *runner, const char *node,
                            struct tq_program_call call, struct tq_error *err)
{
    char program[PATH_MAX], nodes[sizeof "--nodelist=" + TQ_NODE_NAME_SIZE];
    if (!tq_program_path(program, TQ_BATCH_PROGRAM)) {
        (void)tq_failure(err, TQ_NO_BATCH_PROGRAM);
        return false;
    }
    snprintf(nodes, sizeof nodes, "--nodelist=%s", node);
    const char *words[] = { "srun",
                            "--no-allocate",
                            nodes,
                            "--ntasks=1",
                            "--mpi=none",
                            "--chdir=/",
                            "--propagate=NONE",
                            "--quiet",
                            program,
                            call.words[0],
                            call.words[1],
                            NULL };
    call.words = words;
    call.self = cluster;
    if (tq_runner_add(runner, &call))
        return true;
    (void)tq_out_of_memory(err);
    return false;
}

bool tq_errand_take_line(const char **output, const char *mark, char *rest, size_t size)
{
    while (**output) {
        const char *line = *output, *end = strchrnul(line, '\n');
        *output = end + (*end != 0);
        if (strncmp(line, mark, strlen(mark)) == 0) {
            line += strlen(mark);
            snprintf(rest, size, "%.*s", (int)(end - line), line);
            return true;
        }
    }
    return false;
}

/* srun's last line tells only that the step has failed. */
bool tq_errand_word_failure(const struct tq_program_result *result, char *cause, size_t size)
{
    const char *failure = result->failure ? result->failure : "srun gave no answer";
    bool is_not_run = tq_word_srun_errors(result->errors, cause, size);
    if (!*cause || result->is_overdue)
        snprintf(cause, size, "%s", failure);
    if (geteuid() != 0)
        snprintf(strchr(cause, 0), size - strlen(cause), " (only root and SlurmUser may)");
    return is_not_run || geteuid() != 0;
}
