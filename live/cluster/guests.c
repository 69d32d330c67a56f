#include "live/cluster/guests.h"

#include <stdlib.h>

#include "live/cluster/pinning.h"
#include "live/cluster/sight.h"
#include "live/slurm/mark.h"
#include "live/slurm/spelling.h"

/* A member of an array gets an id of its own when anything is first done to it. */
static const struct tq_slurm_listed_job *find_job(struct tq_cluster_attempt *attempt)
{
    const struct tq_cluster *cluster = attempt->cluster;
    const char *member = tq_json_get_text(attempt->note, "member", NULL);
    if (!member)
        return tq_slurm_find_job(&cluster->jobs, attempt->slurm_id);
    const struct tq_slurm_listed_job *job = tq_slurm_job_named(&cluster->guests.index, member);
    if (job && job->raw_id != attempt->slurm_id) {
        tq_json_put_number(attempt->note, "slurm_id", attempt->slurm_id = job->raw_id);
        tq_cluster_keep(attempt);
    }
    return job;
}

/* `counted` has the nodes on which the core counts it, and may be NULL. */
static void close_nodes_of(const struct tq_slurm_listed_job *job, const json_t *counted,
                           json_t *closed)
{
    struct tq_names nodes = { 0 };
    struct tq_error err;
    if (job->stage != TQ_SLURM_WAITING && job->stage != TQ_SLURM_ENDED &&
        tq_slurm_add_hosts(&nodes, job->nodes, &err) == 0)
        for (size_t i = 0; i < nodes.texts.count; i++)
            if (!json_object_get(counted, nodes.texts.items[i]))
                json_object_set_new(
                    closed, nodes.texts.items[i],
                    json_sprintf("it runs job %s, which twinq does not count there", job->id));
    tq_names_free(&nodes);
}

static bool shares_nodes(const struct tq_cluster *cluster)
{
    for (size_t i = 0; i < cluster->nodes.node_count; i++) {
        const char *partitions = cluster->nodes.nodes[i].partitions;
        if (strchr(partitions, ',') && tq_cluster_manages(cluster, partitions) &&
            tq_cluster_has_other_partition(cluster, partitions))
            return true;
    }
    return false;
}

void tq_cluster_meet_guests(struct tq_cluster *cluster)
{
    struct tq_cluster_guests *guests = &cluster->guests;
    if (!tq_slurm_index_fill(&guests->index, &cluster->jobs))
        tq_slurm_index_free(&guests->index);
    bool is_shared = shares_nodes(cluster);
    json_t *closed = json_object();
    for (size_t i = 0; i < cluster->jobs.job_count; i++) {
        const struct tq_slurm_listed_job *job = &cluster->jobs.jobs[i];
        if ((is_shared && !tq_cluster_manages(cluster, job->partition)) ||
            json_object_get(guests->uncounted, job->id))
            close_nodes_of(job, NULL, closed);
    }
    struct tq_cluster_attempt *attempt;
    TAILQ_FOREACH(attempt, &cluster->attempts, link)
    {
        const struct tq_slurm_listed_job *job =
            tq_cluster_flag(attempt, "is_adopted") ? find_job(attempt) : NULL;
        if (job)
            close_nodes_of(job, json_object_get(attempt->note, "hosts"), closed);
    }
    int64_t handed_back_ms = tq_handback_time_ms(cluster->setting.state_folder);
    if (!json_equal(closed, guests->closed) || handed_back_ms != guests->handed_back_ms) {
        cluster->nodes_hash = 0;
        cluster->nodes_round = cluster->round; /* so that the core hears of it before it passes */
    }
    json_decref(guests->closed);
    guests->closed = closed;
    guests->handed_back_ms = handed_back_ms;
    cluster->must_widen |= is_shared;
}

const char *tq_cluster_closure_of(const struct tq_cluster *cluster, const char *node)
{
    return cluster->guests.handed_back_ms ? "it has the nodes since `twinq handback`"
                                          : tq_json_get_text(cluster->guests.closed, node, NULL);
}

void tq_cluster_show_guests(struct tq_cluster *cluster)
{
    struct tq_cluster_guests *guests = &cluster->guests;
    const struct tq_executor_listener *listener = &cluster->setting.listener;
    struct tq_slurm_sight sight = { .cluster = cluster,
                                    .index = &guests->index,
                                    .has_all_partitions = cluster->is_wide,
                                    .has_details = guests->has_details,
                                    .handed_back_ms = guests->handed_back_ms };
    struct tq_error err = { .cause = "out of memory" };
    json_t *former = guests->uncounted;
    size_t batch_count = cluster->batches.count;
    guests->uncounted = json_object();
    cluster->jobs.nodes = cluster->nodes.nodes;
    cluster->jobs.node_count = cluster->nodes.node_count;
    if (guests->index.listing && guests->configuration &&
        tq_slurm_take_settings(&cluster->jobs, guests->configuration, strlen(guests->configuration),
                               &err) == 0)
        listener->listed(listener->self, &sight);
    else
        tq_cluster_complain(cluster, err.cause);
    if ((sight.wants_details && !guests->wants_details) ||
        (sight.wants_all_partitions && !cluster->is_wide) || !json_equal(former, guests->uncounted))
        tq_cluster_hurry(cluster);
    json_decref(former);
    guests->busy_rounds = cluster->batches.count > batch_count ? guests->busy_rounds + 1 : 0;
    cluster->must_widen |= sight.wants_all_partitions;
    guests->wants_details = sight.wants_details;
    guests->has_details = false;
    tq_slurm_index_free(&guests->index);
}

void tq_cluster_forget_guests(struct tq_cluster *cluster)
{
    free(cluster->guests.configuration);
    tq_slurm_index_free(&cluster->guests.index);
    json_decref(cluster->guests.uncounted);
    json_decref(cluster->guests.closed);
}

/* It was held in Slurm after the core had started it. The server takes up that hold. */
static bool yield_to_hold(struct tq_cluster_attempt *attempt)
{
    attempt->released_ms = 0;
    if (tq_cluster_waits_again(attempt, TQ_OUTCOME_PREEMPTED)) {
        tq_cluster_take_back(attempt, TQ_OUTCOME_PREEMPTED, TQ_VERDICT_IF_WAITING,
                             "it was held in Slurm before it began");
        return false;
    }
    tq_cluster_remark(attempt, "it has its nodes, but is held in Slurm");
    return true;
}

/* A controller that crashes between two rounds may come back without the pin or the release. */
static void notice_lost_orders(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job)
{
    attempt->is_pinned &= tq_cluster_are_its_nodes(attempt, job->required_nodes);
    if (!attempt->is_pinned || strcmp(job->reason, "JobHeldUser") == 0)
        attempt->released_ms = 0;
}

bool tq_cluster_follow_guest(struct tq_cluster_attempt *attempt,
                             const struct tq_slurm_listed_job *job)
{
    if (!tq_cluster_flag(attempt, "is_adopted"))
        return false;
    bool is_stopped = attempt->stop.term_at_ms != TQ_NEVER_MS;
    bool is_cancelled = is_stopped && !tq_cluster_waits_again(attempt, TQ_OUTCOME_CANCELLED);
    bool is_requeued = job->restarts > tq_json_get_number(attempt->note, "restarts", 0);
    if (attempt->cluster->guests.handed_back_ms && !is_cancelled) {
        if (job->stage == TQ_SLURM_WAITING)
            tq_cluster_end(attempt, TQ_OUTCOME_CANCELLED, "handed back to Slurm");
        return attempt->has_ended;
    }
    if (is_requeued && job->priority == 0 && !is_stopped)
        tq_cluster_take_back(attempt, TQ_OUTCOME_PREEMPTED, TQ_VERDICT_HOLDS,
                             "it was requeued and held in Slurm");
    /* Slurm keeps to a limit of whole minutes itself. It counts seconds, and may be one ahead. */
    if (job->stage == TQ_SLURM_RUNNING && attempt->allowed_ms % TQ_MINUTE_MS &&
        job->ran_ms - TQ_SECOND_MS >= attempt->allowed_ms)
        tq_cluster_take_back(attempt, TQ_OUTCOME_TIMEOUT, 0, "%s", "");
    if (job->stage != TQ_SLURM_WAITING || is_requeued || is_stopped || job->priority > 0)
        return false;
    notice_lost_orders(attempt, job);
    return tq_mark_is_hold(tq_slurm_mark_of(job).state) && yield_to_hold(attempt);
}
