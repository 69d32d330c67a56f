#include "live/cluster/sight.h"

#include "config/texts.h"
#include "live/cluster/cluster.h"
#include "live/slurm/mark.h"
#include "live/slurm/spelling.h"

#define MOST_HURRIED_ROUNDS 4
/* Of waiting jobs in one round. scontrol asks for each apart, and no start is seen meanwhile. */
#define MOST_UPDATES 200

bool tq_sight_is_guest(const struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job)
{
    enum tq_mark_state state = tq_slurm_mark_of(job).state;
    if (!tq_cluster_manages(sight->cluster, job->partition))
        return false;
    if (state != TQ_MARK_NONE)
        return state != TQ_MARK_OWN;
    /* Without job_submit.lua, only its comment tells, and its owner may change that. */
    if (tq_cluster_is_mark(job->comment))
        return false;
    if (job->stage >= TQ_SLURM_COMPLETING) /* nothing of the kind is adopted */
        return true;
    const struct tq_cluster_attempt *attempt;
    TAILQ_FOREACH(attempt, &sight->cluster->attempts, link)
    {
        if (attempt->slurm_id == job->raw_id && !tq_cluster_flag(attempt, "is_adopted"))
            return false;
    }
    return true;
}

bool tq_sight_is_confined(const struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job)
{
    struct tq_cluster *cluster = sight->cluster;
    const char *first =
        tq_cluster_print(cluster, "%.*s", (int)strcspn(job->partition, ","), job->partition);
    for (size_t i = 0;
         tq_cluster_settings(cluster)->partitions.count > 1 && i < cluster->nodes.node_count; i++)
        if (!tq_list_has(cluster->nodes.nodes[i].partitions, first) &&
            tq_cluster_manages(cluster, cluster->nodes.nodes[i].partitions))
            return true;
    return false;
}

void tq_sight_leave_uncounted(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job)
{
    json_object_set_new(sight->cluster->guests.uncounted, job->id, json_true());
}

static void on_ordered(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                       const struct tq_program_result *result)
{
    (void)attempt;
    /* An order that Slurm takes and does not carry out must not keep it busy. */
    if (!result->failure && cluster->guests.busy_rounds <= MOST_HURRIED_ROUNDS)
        tq_cluster_hurry(cluster);
    if (strstr(result->errors, "denied") || strstr(result->errors, "Invalid user"))
        tq_cluster_complain(cluster, result->failure ? result->failure : "it is not allowed");
}

void tq_sight_update(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                     const char *word, bool is_late)
{
    if (job->stage == TQ_SLURM_WAITING && !is_late && ++sight->update_count > MOST_UPDATES)
        return;
    tq_cluster_order(
        sight->cluster, NULL,
        &(struct tq_cluster_order){ is_late ? TQ_ORDER_LOOKING : TQ_ORDER_PINNING,
                                    (const char *[]){ "scontrol", "update", word, NULL },
                                    "JobId=", job->id, on_ordered });
}

void tq_sight_unpin(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                    const char *nodes, const char *node_count)
{
    const char *id = tq_cluster_print(sight->cluster, "JobId=%s", job->id);
    const char *words[] = { "scontrol", "update", id, nodes, node_count, NULL };
    if (++sight->update_count <= MOST_UPDATES)
        tq_cluster_order(sight->cluster, NULL,
                         &(struct tq_cluster_order){
                             .rank = TQ_ORDER_PINNING, .words = words, .ended = on_ordered });
}

void tq_sight_order(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                    const char *program, const char *verb)
{
    tq_cluster_order(sight->cluster, NULL,
                     &(struct tq_cluster_order){ TQ_ORDER_FREEING,
                                                 (const char *[]){ program, verb, NULL }, "",
                                                 job->id, on_ordered });
}

void tq_sight_turn_away(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                        const char *cause)
{
    const char *words[] = { "scontrol", "notify", job->id,
                            tq_cluster_print(sight->cluster, "twinq refuses it: %s", cause), NULL };
    tq_cluster_order(sight->cluster, NULL,
                     &(struct tq_cluster_order){ .rank = TQ_ORDER_WAKING, .words = words });
    tq_sight_order(sight, job, "scancel", NULL);
}
