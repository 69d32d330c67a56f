#include "live/cluster/pinning.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "live/cluster/shape.h"
#include "live/slurm/mark.h"

/* The mark of the server and the attempt, in the letters that a name may have. */
static const char *reservation_name(const struct tq_cluster_attempt *attempt)
{
    return tq_cluster_print(attempt->cluster, "twinq-%.8s-%" PRIu64,
                            attempt->cluster->mark + strlen(TQ_MARK_STEM), attempt->id);
}

static void order(struct tq_cluster_attempt *attempt, enum tq_order_rank rank,
                  const char *const *words, tq_order_ended *ended)
{
    tq_cluster_order(attempt->cluster, attempt,
                     &(struct tq_cluster_order){ .rank = rank, .words = words, .ended = ended });
}

static void on_reserved(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                        const struct tq_program_result *result)
{
    tq_cluster_hurry(cluster);
    if (attempt && result->failure && !tq_cluster_is_outage(result) &&
        ++attempt->refusal_count >= TQ_MOST_REFUSALS)
        attempt->is_spread_settled = true;
}

/* Slurm takes the counts in the order of its own nodes, and in whole cores. */
static const char *list_core_counts(struct tq_cluster *cluster, json_t *hosts)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    const char *separator = "";
    for (size_t i = 0; out && i < cluster->nodes.node_count; i++) {
        const struct tq_slurm_listed_node *node = &cluster->nodes.nodes[i];
        int64_t cpus = tq_json_get_number(json_object_get(hosts, node->name), "cpus", 0);
        if (cpus) {
            fprintf(out, "%s%" PRId64, separator,
                    tq_divide_up(cpus, tq_max(node->core_threads, 1)));
            separator = ",";
        }
    }
    const char *counts =
        tq_cluster_print(cluster, "CoreCnt=%s", out && fclose(out) == 0 ? text : "");
    free(text);
    return counts;
}

static void reserve(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    struct tq_cluster *cluster = attempt->cluster;
    json_t *hosts = json_object_get(attempt->note, "hosts");
    const char *name = tq_cluster_print(cluster, "ReservationName=%s", reservation_name(attempt));
    /* Slurm would end the job with the reservation, if no server came to part them. */
    const char *duration =
        job->limit_ms < TQ_LONGEST_SLURM_LIMIT_MS && job->limit_ms > 0
            ? tq_cluster_print(cluster, "Duration=%" PRId64,
                               (job->limit_ms + tq_cluster_settings(cluster)->start_timeout_ms) /
                                       TQ_MINUTE_MS +
                                   2)
            : "Duration=infinite";
    order(attempt, TQ_ORDER_PINNING,
          (const char *[]){
              "scontrol", "create", "reservation", name, "StartTime=now", duration,
              "Flags=PURGE_COMP=00:02:00", tq_cluster_print(cluster, "Users=%u", job->uid),
              tq_cluster_print(cluster, "Nodes=%s", tq_host_list(hosts, &cluster->jobs.arena)),
              tq_cluster_print(cluster, "PartitionName=%.*s", (int)strcspn(job->partition, ","),
                               job->partition),
              list_core_counts(cluster, hosts), NULL },
          NULL);
    order(attempt, TQ_ORDER_PINNING,
          (const char *[]){ "scontrol", "update", tq_cluster_print(cluster, "JobId=%s", job->id),
                            name, NULL },
          on_reserved);
}

static void on_unreserved(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                          const struct tq_program_result *result)
{
    if (!attempt || tq_cluster_is_outage(result) ||
        (result->failure && strstr(result->errors, "in use") &&
         ++attempt->failure_count < TQ_MOST_REFUSALS))
        return;
    tq_cluster_set_flag(attempt, "is_reserved", false);
    tq_cluster_hurry(cluster);
}

bool tq_cluster_unreserve(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    struct tq_cluster *cluster = attempt->cluster;
    if (!tq_cluster_flag(attempt, "is_reserved"))
        return true;
    const char *name = reservation_name(attempt);
    if (!job) /* one that a user sent may be held again */
        job = tq_slurm_find_job(&cluster->jobs, attempt->slurm_id);
    if (job && job->stage != TQ_SLURM_ENDED && strcmp(job->reservation, name) == 0)
        order(attempt, TQ_ORDER_FREEING,
              (const char *[]){ "scontrol", "update",
                                tq_cluster_print(cluster, "JobId=%s", job->id),
                                "ReservationName=", NULL },
              NULL);
    order(attempt, TQ_ORDER_FREEING,
          (const char *[]){ "scontrol", "delete",
                            tq_cluster_print(cluster, "ReservationName=%s", name), NULL },
          on_unreserved);
    return false;
}

static bool steer(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    if (attempt->cluster->traits.places_tasks || *job->reservation || !tq_needs_steering(attempt))
        return true;
    if (attempt->is_spread_settled) /* Slurm will not, so it is left to spread the job itself */
        return tq_cluster_unreserve(attempt, job);
    tq_cluster_set_flag(attempt, "is_reserved", true);
    if (tq_cluster_is_kept(attempt))
        reserve(attempt, job);
    return false;
}

static void on_pinned(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                      const struct tq_program_result *result)
{
    if (!attempt || tq_cluster_is_outage(result))
        return;
    tq_cluster_hurry(cluster);
    attempt->is_pinned = !result->failure;
    if (result->failure && ++attempt->refusal_count >= TQ_MOST_REFUSALS) {
        attempt->refusal_count = 0;
        tq_cluster_take_back(attempt, TQ_OUTCOME_NODE_FAILED,
                             TQ_VERDICT_HOLDS | TQ_VERDICT_IF_WAITING,
                             "Slurm refuses to pin it to its nodes: %s", result->failure);
    }
}

bool tq_cluster_pin(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    struct tq_cluster *cluster = attempt->cluster;
    json_t *hosts = json_object_get(attempt->note, "hosts");
    if (attempt->is_pinned || (!tq_cluster_flag(attempt, "is_adopted") &&
                               tq_cluster_are_its_nodes(attempt, job->required_nodes)))
        return steer(attempt, job);
    size_t count = json_object_size(hosts);
    /* Slurm delays a job that it has requeued, unless it is given a time. */
    bool is_delayed = job->restarts || (tq_cluster_flag(attempt, "is_adopted") &&
                                        job->eligible_ms > tq_read_clock_ms(CLOCK_REALTIME));
    const char *words[7] = { "scontrol", "update", tq_cluster_print(cluster, "JobId=%s", job->id),
                             tq_cluster_print(cluster, "ReqNodeList=%s",
                                              tq_host_list(hosts, &cluster->jobs.arena)) };
    const char **next = words + 4;
    if (!tq_slurm_overcommits(&job->request))
        *next++ = tq_cluster_print(cluster, "NumNodes=%zu-%zu", count, count);
    *next = is_delayed ? "StartTime=now" : NULL;
    order(attempt, TQ_ORDER_PINNING, words, on_pinned);
    return false;
}
