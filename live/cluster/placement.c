/* Whether Slurm has put a job where the core did. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "live/cluster/pinning.h"
#include "live/cluster/shape.h"

/* How many nodes the host list names; or 0 unless the attempt has each, and there the CPUs and
 * GPUs of `held`, if that is not NULL. */
static size_t count_as_chosen(const struct tq_cluster_attempt *attempt, const char *list,
                              const struct tq_resources *held)
{
    const struct tq_config *config = attempt->cluster->deployment->config;
    const json_t *hosts = json_object_get(attempt->note, "hosts");
    struct tq_node_set set;
    struct tq_error err;
    if (!*list || tq_config_find_nodes(config, list, &set, &err) != 0)
        return 0;
    size_t count = 0;
    bool are_as_chosen = true;
    for (size_t i = 0; i < set.range_count; i++)
        for (uint32_t node = set.ranges[i].first; node < set.ranges[i].end; node++, count++) {
            char name[TQ_NODE_NAME_SIZE];
            tq_config_node_name(config, node, name);
            const json_t *host = json_object_get(hosts, name);
            are_as_chosen &=
                host &&
                (!held ||
                 (held->of[TQ_MILLICORES] == tq_json_get_number(host, "cpus", 0) * TQ_MILLI &&
                  held->of[TQ_MILLIGPUS] == tq_json_get_number(host, "gpus", 0) * TQ_MILLI));
        }
    free((void *)set.ranges);
    return are_as_chosen ? count : 0;
}

bool tq_cluster_are_its_nodes(const struct tq_cluster_attempt *attempt, const char *list)
{
    return count_as_chosen(attempt, list, NULL) ==
           json_object_size(json_object_get(attempt->note, "hosts"));
}

static void describe_holdings(FILE *out, const struct tq_slurm_details *details)
{
    for (size_t i = 0; i < details->holding_count; i++) {
        const int64_t *each = details->holdings[i].each.of;
        fprintf(out, "%s%s: cpu=%" PRId64, i ? "; " : "", details->holdings[i].nodes,
                each[TQ_MILLICORES] / TQ_MILLI);
        if (each[TQ_MILLIGPUS])
            fprintf(out, ",gpu=%" PRId64, each[TQ_MILLIGPUS] / TQ_MILLI);
    }
}

static void on_details(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                       const struct tq_program_result *result)
{
    struct tq_error err;
    if (!attempt || result->failure ||
        tq_slurm_take_details(&cluster->jobs, result->output, result->output_size, &err) != 0)
        return;
    const struct tq_slurm_details *details =
        &tq_slurm_find_job(&cluster->jobs, attempt->slurm_id)->details;
    bool is_as_chosen = true;
    for (size_t i = 0; i < details->holding_count; i++)
        is_as_chosen &=
            count_as_chosen(attempt, details->holdings[i].nodes, &details->holdings[i].each) > 0;
    char text[400] = "";
    FILE *out = is_as_chosen ? NULL : fmemopen(text, sizeof text - 1, "w");
    if (!out)
        return;
    describe_holdings(out, details);
    fclose(out);
    tq_cluster_remark(
        attempt,
        "Slurm gave it other amounts than twinq chose (%s), so jobs that are to join it "
        "may have to wait",
        text);
}

void tq_cluster_check_placement(struct tq_cluster_attempt *attempt,
                                const struct tq_slurm_listed_job *job)
{
    json_t *hosts = json_object_get(attempt->note, "hosts"), *host;
    int64_t cpus = 0;
    const char *name;
    json_object_foreach(hosts, name, host)
    {
        cpus += tq_json_get_number(host, "cpus", 0);
    }
    struct tq_slurm_command command;
    struct tq_error err;
    bool is_in_place = tq_cluster_are_its_nodes(attempt, job->nodes);
    if (!is_in_place && tq_cluster_flag(attempt, "is_adopted"))
        tq_cluster_remark(attempt, "Slurm started it on %s, where twinq did not put it",
                          job->nodes);
    else if (!is_in_place) /* its script knows only the nodes that were chosen */
        tq_cluster_take_back(attempt, TQ_OUTCOME_NODE_FAILED, TQ_VERDICT_HOLDS,
                             "Slurm started it on %s, where twinq did not put it", job->nodes);
    else if ((job->request.cpus != cpus || tq_needs_steering(attempt) ||
              tq_has_uneven_gpus(attempt)) &&
             tq_slurm_ask_for_details(&attempt->cluster->jobs, job->id, &command, &err) == 0)
        tq_cluster_order(attempt->cluster, attempt,
                         &(struct tq_cluster_order){ .rank = TQ_ORDER_LOOKING,
                                                     .words = command.words,
                                                     .ended = on_details });
}
