/* When Slurm is asked, and what becomes of its answers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "live/cluster/cluster.h"
#include "live/cluster/errands.h"
#include "live/cluster/guests.h"
#include "live/cluster/steps.h"

#define SHORTEST_PAUSE_MS 50
#define COMPLAINT_PAUSE_MS TQ_MINUTE_MS

static void on_due(uv_timer_t *timer);

static void set_timer(struct tq_cluster *cluster)
{
    uv_update_time(cluster->setting.loop);
    int64_t delay_ms = tq_max(cluster->due_ms, cluster->rested_ms) - tq_steady_ms();
    uv_timer_start(&cluster->round_timer, on_due, (uint64_t)tq_max(delay_ms, 0), 0);
}

void tq_cluster_wake_at(struct tq_cluster *cluster, int64_t time_ms)
{
    cluster->due_ms = tq_min(cluster->due_ms, time_ms);
    if (!cluster->is_in_round)
        set_timer(cluster);
}

void tq_cluster_hurry(struct tq_cluster *cluster)
{
    cluster->pause_ms = SHORTEST_PAUSE_MS;
    tq_cluster_wake_at(cluster, 0);
}

void tq_cluster_end_round(struct tq_cluster *cluster)
{
    int64_t now_ms = tq_steady_ms(), interval_ms = tq_cluster_settings(cluster)->poll_interval_ms;
    tq_cluster_drop_orders(cluster);
    tq_arena_free(&cluster->jobs.arena);
    cluster->jobs = (struct tq_slurm_listing){ 0 };
    cluster->is_in_round = false;
    cluster->pause_ms = tq_min(cluster->pause_ms, interval_ms);
    /* Slurm gets as long to itself as it took to list. */
    int64_t rest_ms = cluster->is_unreachable ? cluster->pause_ms : cluster->listing_ms;
    cluster->rested_ms = now_ms + tq_min(rest_ms, interval_ms);
    cluster->due_ms = tq_min(cluster->due_ms, now_ms + cluster->pause_ms);
    cluster->pause_ms += cluster->pause_ms / 3;
    set_timer(cluster);
}

void tq_cluster_complain(struct tq_cluster *cluster, const char *failure)
{
    if (tq_steady_ms() < cluster->next_complaint_ms)
        return;
    cluster->next_complaint_ms = tq_steady_ms() + COMPLAINT_PAUSE_MS;
    tq_cluster_notice(cluster, "an order to Slurm has failed: %s", failure);
}

/* True if it has no Slurm job to compare. */
static bool follow_unsubmitted(struct tq_cluster_attempt *attempt)
{
    if (attempt->slurm_id || attempt->has_ended)
        return attempt->has_ended;
    if (attempt->stop.term_at_ms != TQ_NEVER_MS)
        tq_cluster_end(attempt, TQ_OUTCOME_CANCELLED, NULL);
    return true;
}

static void tell_end(struct tq_cluster_attempt *attempt)
{
    const struct tq_executor_listener *listener = &attempt->cluster->setting.listener;
    if (!attempt->has_ended || attempt->is_told || !tq_cluster_is_cleared_away(attempt))
        return;
    attempt->is_told = true;
    listener->ended(listener->self, &attempt->ending);
}

static void give_up_round(struct tq_cluster *cluster, const char *cause)
{
    if (!cluster->is_unreachable)
        tq_cluster_notice(cluster, "Slurm cannot be asked, so jobs go on and orders wait: %s",
                          cause);
    cluster->is_unreachable = true;
    cluster->traits.are_known = false;
    cluster->nodes_due_ms = 0;
    struct tq_cluster_attempt *attempt;
    TAILQ_FOREACH(attempt, &cluster->attempts, link)
    {
        /* A controller that crashes forgets what it did in its last seconds. */
        attempt->released_ms = attempt->missing_since_ms = 0;
        if (follow_unsubmitted(attempt) && !attempt->slurm_id)
            tell_end(attempt);
    }
    tq_cluster_end_round(cluster);
}

static bool is_requeued(const struct tq_cluster_attempt *attempt,
                        const struct tq_slurm_listed_job *job)
{
    return job->restarts > tq_json_get_number(attempt->note, "restarts", 0);
}

/* Slurm gives an id out again if it loses its state, and an owner can make sbatch say any id. */
static const struct tq_slurm_listed_job *own_job(const struct tq_cluster_attempt *attempt)
{
    const struct tq_slurm_listed_job *job =
        tq_slurm_find_job(&attempt->cluster->jobs, attempt->slurm_id);
    const json_t *note = attempt->note;
    if (!job || job->uid != tq_json_get_number(note, "uid", -1))
        return NULL;
    uint64_t marked = tq_cluster_marked_attempt(attempt->cluster, job->comment);
    if (marked && marked != attempt->id)
        return NULL;
    bool is_same = job->submit_ms == tq_json_get_number(note, "submit_ms", job->submit_ms);
    return is_same || is_requeued(attempt, job) ? job : NULL;
}

/* This is stored with the next change, since the release need not wait for it. */
static void note_first_sight(struct tq_cluster_attempt *attempt,
                             const struct tq_slurm_listed_job *job)
{
    if (json_object_get(attempt->note, "restarts"))
        return;
    tq_json_put_number(attempt->note, "submit_ms", job->submit_ms);
    tq_json_put_number(attempt->note, "restarts",
                       tq_cluster_flag(attempt, "is_adopted") ? job->restarts : 0);
}

static void await_completion(struct tq_cluster_attempt *attempt,
                             const struct tq_slurm_listed_job *job)
{
    if (!attempt->completing_since_ms) {
        attempt->completing_since_ms = tq_steady_ms();
        tq_cluster_hurry(attempt->cluster);
    }
    if (tq_steady_ms() - attempt->completing_since_ms >
        tq_cluster_settings(attempt->cluster)->start_timeout_ms)
        tq_cluster_remark(attempt, "it has ended, but Slurm has not yet freed %s", job->nodes);
}

static void follow_listed(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job)
{
    attempt->cluster->must_widen |= !tq_cluster_manages(attempt->cluster, job->partition);
    attempt->missing_since_ms = 0;
    note_first_sight(attempt, job);
    tq_cluster_read_use(attempt, job);
    if (tq_cluster_follow_guest(attempt, job))
        return;
    if (is_requeued(attempt, job))
        tq_cluster_take_back_requeued(attempt, job);
    else if (job->stage == TQ_SLURM_ENDED && tq_cluster_flag(attempt, "is_adopted"))
        tq_cluster_save_for_later(attempt, job);
    if (job->stage == TQ_SLURM_COMPLETING)
        await_completion(attempt, job);
    if (tq_cluster_carry_out_verdict(attempt, job) || is_requeued(attempt, job))
        return;
    if (job->stage == TQ_SLURM_ENDED)
        tq_cluster_end_as_listed(attempt, job);
    else if (job->stage == TQ_SLURM_WAITING)
        tq_cluster_follow_waiting(attempt, job);
    else if (job->stage != TQ_SLURM_COMPLETING)
        tq_cluster_follow_running(attempt, job);
}

static void compare(struct tq_cluster *cluster)
{
    cluster->listing_ms = tq_steady_ms() - cluster->began_ms;
    if (cluster->is_unreachable)
        tq_cluster_notice(cluster, "Slurm answers again");
    cluster->is_unreachable = cluster->must_widen = false;
    cluster->compared_round = cluster->round;
    tq_cluster_meet_guests(cluster);
    tq_cluster_follow_nodes(cluster);
    struct tq_cluster_attempt *attempt;
    TAILQ_FOREACH(attempt, &cluster->attempts, link)
    {
        if (!follow_unsubmitted(attempt) && !attempt->awaits_orders &&
            attempt->first_round <= cluster->round) {
            const struct tq_slurm_listed_job *job = own_job(attempt);
            if (job)
                follow_listed(attempt, job);
            else
                tq_cluster_follow_missing(attempt);
        }
        tell_end(attempt);
    }
    tq_cluster_cancel_strays(cluster);
    tq_cluster_sweep(cluster);
    tq_cluster_show_guests(cluster);
    tq_cluster_submit_soon(cluster);
    tq_cluster_give_orders(cluster);
}

static void ask(struct tq_cluster *cluster, void (*ended)(void *, const struct tq_program_result *))
{
    struct tq_program_call call = { .words = cluster->command.words,
                                    .variables = cluster->command.variables,
                                    .limit_ms = tq_cluster_settings(cluster)->command_timeout_ms,
                                    .ended = ended,
                                    .self = cluster };
    if (!tq_runner_add(&cluster->round_runner, &call))
        give_up_round(cluster, "out of memory");
}

static void on_nodes(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    struct tq_slurm_listing nodes = { 0 };
    struct tq_error err = { .cause = "out of memory" };
    if (result->failure ||
        tq_slurm_take_nodes(&nodes, &cluster->command, result->output, result->output_size, &err)) {
        tq_arena_free(&nodes.arena);
        give_up_round(cluster, result->failure ? result->failure : err.cause);
    } else if (!tq_cluster_take_nodes(cluster, &nodes)) {
        give_up_round(cluster, err.cause);
    } else {
        compare(cluster);
    }
}

/* The core must hear of a node that has failed no later than of the job that it took along. */
static bool needs_nodes(const struct tq_cluster *cluster)
{
    const struct tq_cluster_attempt *attempt;
    TAILQ_FOREACH(attempt, &cluster->attempts, link)
    {
        const struct tq_slurm_listed_job *job = attempt->slurm_id ? own_job(attempt) : NULL;
        if (job && (job->outcome == TQ_OUTCOME_NODE_FAILED || is_requeued(attempt, job)))
            return true;
    }
    return tq_steady_ms() >= cluster->nodes_due_ms || json_object_size(cluster->node_orders);
}

static void go_on_to_nodes(struct tq_cluster *cluster)
{
    struct tq_error err;
    if (!needs_nodes(cluster))
        compare(cluster);
    else if (tq_slurm_ask_for_nodes(&cluster->jobs, &cluster->command, &err) != 0)
        give_up_round(cluster, err.cause);
    else
        ask(cluster, on_nodes);
}

static void on_details(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    struct tq_error err;
    cluster->guests.has_details =
        !result->failure &&
        tq_slurm_take_details(&cluster->jobs, result->output, result->output_size, &err) == 0;
    if (!cluster->guests.has_details)
        tq_cluster_complain(cluster, result->failure ? result->failure : err.cause);
    go_on_to_nodes(cluster);
}

static void on_jobs(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    struct tq_error err;
    cluster->listed_ms = tq_steady_ms();
    if (result->failure || tq_slurm_take_jobs(&cluster->jobs, &cluster->command, result->output,
                                              result->output_size, &err) != 0)
        give_up_round(cluster, result->failure ? result->failure : err.cause);
    else if (cluster->guests.wants_details &&
             tq_slurm_ask_for_details(&cluster->jobs, NULL, &cluster->command, &err) == 0)
        ask(cluster, on_details);
    else
        go_on_to_nodes(cluster);
}

static void list_jobs(struct tq_cluster *cluster)
{
    const struct tq_name_list *managed = &tq_cluster_settings(cluster)->partitions;
    const char *partitions = NULL;
    cluster->is_wide = cluster->must_widen || !cluster->compared_round;
    for (size_t i = 0; !cluster->is_wide && i < managed->count; i++)
        partitions = i ? tq_cluster_print(cluster, "%s,%s", partitions, managed->names[i])
                       : managed->names[i];
    struct tq_error err;
    if (tq_slurm_ask_for_jobs(&cluster->jobs, partitions, &cluster->command, &err) != 0)
        give_up_round(cluster, err.cause);
    else
        ask(cluster, on_jobs);
}

static void on_traits(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    if (result->failure) {
        give_up_round(cluster, result->failure);
        return;
    }
    tq_cluster_read_traits(&cluster->traits, result->output);
    free(cluster->guests.configuration);
    cluster->guests.configuration = strdup(result->output);
    cluster->nodes_hash = 0;
    list_jobs(cluster);
}

static void on_due(uv_timer_t *timer)
{
    static const char *const show_config[] = { "scontrol", "show", "config", NULL };
    struct tq_cluster *cluster = timer->data;
    cluster->round++;
    cluster->is_in_round = true;
    cluster->due_ms = TQ_NEVER_MS;
    cluster->began_ms = tq_steady_ms();
    cluster->command = (struct tq_slurm_command){ .words = show_config };
    if (cluster->traits.are_known)
        list_jobs(cluster);
    else
        ask(cluster, on_traits);
}
