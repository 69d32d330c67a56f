/* The executor that has Slurm run attempts. Its calls only note what should be: rounds do the rest.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "live/cluster/errands.h"
#include "live/cluster/guests.h"
#include "live/cluster/shape.h"
#include "live/cluster/steps.h"
#include "live/vnode_plan.h"

#define SUBMISSIONS_AT_ONCE 10
#define MOST_PENDING_SIGNALS 32

static void *create(const struct tq_executor_setting *setting, struct tq_error *err)
{
    struct tq_cluster *cluster = calloc(1, sizeof *cluster);
    struct utsname machine = { 0 };
    if (!cluster) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    cluster->setting = *setting;
    (void)uname(&machine);
    snprintf(cluster->mark, sizeof cluster->mark, TQ_MARK_STEM "%016" PRIx64 ":",
             tq_hash_text(tq_hash_text(0, machine.nodename), setting->state_folder));
    TAILQ_INIT(&cluster->attempts);
    cluster->label_refusals = json_object();
    tq_runner_init(&cluster->round_runner, setting->loop, 1);
    tq_runner_init(&cluster->submit_runner, setting->loop, SUBMISSIONS_AT_ONCE);
    tq_cluster_open_errands(cluster);
    uv_timer_init(setting->loop, &cluster->round_timer);
    uv_timer_init(setting->loop, &cluster->submit_timer);
    cluster->round_timer.data = cluster->submit_timer.data = cluster;
    cluster->open_handles = 2;
    return cluster;
}

static void on_closed(uv_handle_t *timer)
{
    struct tq_cluster *cluster = timer->data;
    if (--cluster->open_handles == 0)
        free(cluster);
}

static void destroy(void *self)
{
    struct tq_cluster *cluster = self;
    tq_runner_close(&cluster->round_runner);
    tq_runner_close(&cluster->submit_runner);
    tq_cluster_close_errands(cluster);
    tq_cluster_forget_guests(cluster);
    while (!TAILQ_EMPTY(&cluster->attempts))
        tq_cluster_drop(TAILQ_FIRST(&cluster->attempts));
    tq_cluster_drop_orders(cluster);
    free(cluster->batches.items);
    tq_table_free(&cluster->by_id);
    tq_table_free(&cluster->node_places);
    tq_arena_free(&cluster->jobs.arena);
    tq_arena_free(&cluster->nodes.arena);
    json_decref(cluster->node_orders);
    json_decref(cluster->given_node_orders);
    json_decref(cluster->done_node_orders);
    json_decref(cluster->disagreements);
    json_decref(cluster->label_refusals);
    uv_close((uv_handle_t *)&cluster->round_timer, on_closed);
    uv_close((uv_handle_t *)&cluster->submit_timer, on_closed);
}

static void deploy(void *self, const struct tq_deployment *deployment)
{
    struct tq_cluster *cluster = self;
    cluster->deployment = deployment;
    cluster->traits.are_known = false;
    cluster->nodes_due_ms = 0;
    tq_cluster_hurry(cluster);
}

static json_t *not_enforced(void *self)
{
    const struct tq_cluster *cluster = self;
    json_t *list = cluster->disagreements ? json_copy(cluster->disagreements) : json_array();
    if (tq_site_capacity(cluster->deployment->site).of[TQ_DISK_MIB])
        json_array_append_new(list, json_string(TQ_DISK_NOT_ENFORCED));
    return list;
}

static void start(void *self, const struct tq_launch *launch)
{
    struct tq_cluster *cluster = self;
    json_t *note =
        json_pack("{s:I, s:I, s:I, s:I, s:o}", "job", (json_int_t)launch->job, "uid",
                  (json_int_t)launch->owner.uid, "kill_delay_ms",
                  (json_int_t)tq_min(launch->kill_delay_ms, TQ_UNLIMITED_MS), "allowed_ms",
                  (json_int_t)launch->allowed_ms, "hosts", tq_hosts_of(launch));
    tq_json_put_number(note, "slurm_id", launch->slurm_id ? launch->slurm_id : TQ_NO_TIME);
    tq_json_put_number(note, "sent_ms", tq_read_clock_ms(CLOCK_REALTIME));
    tq_json_put_number(note, "attempt", launch->attempt);
    tq_json_put_flag(note, "is_adopted", launch->slurm_id);
    tq_json_put_text(note, "member", launch->slurm_member);
    struct tq_cluster_attempt *attempt = tq_cluster_add(cluster, launch->id, note);
    if (!attempt) {
        tq_cluster_notice(cluster, "job %" PRIu64 " cannot start: out of memory", launch->job);
        return;
    }
    if (launch->slurm_id)
        tq_cluster_keep(attempt);
    else
        tq_cluster_submit_soon(cluster);
}

static enum tq_finding adopt(void *self, uint64_t id)
{
    struct tq_cluster *cluster = self;
    const struct tq_executor_listener *listener = &cluster->setting.listener;
    struct tq_cluster_attempt *attempt = tq_cluster_find(cluster, id);
    const json_t *note = listener->recall(listener->self, id);
    /* With no id on disk it was never released, and any job that it has is a stray. */
    if (!attempt && !json_object_get(note, "slurm_id"))
        return TQ_FOUND_NEVER_BEGUN;
    if (attempt) { /* the store has had to take something back */
        attempt->is_told = false;
        tq_cluster_keep(attempt);
    } else if ((attempt = tq_cluster_add(cluster, id, json_deep_copy(note)))) {
        attempt->may_be_released = attempt->awaits_orders = true;
    } else {
        tq_cluster_notice(cluster, "attempt %" PRIu64 " cannot be followed: out of memory", id);
    }
    return TQ_FOUND_BEGUN;
}

static void adopted_all(void *self)
{
    ((struct tq_cluster *)self)->nodes_hash = 0;
    tq_cluster_hurry(self);
}

static void stop(void *self, uint64_t id, int64_t grace_ms, int64_t kill_delay_ms, bool checkpoints)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (!attempt)
        return;
    struct tq_cluster_stop *stop = &attempt->stop;
    int64_t usual_ms = tq_json_get_number(attempt->note, "kill_delay_ms", 0);
    int64_t term_at_ms = tq_steady_ms() + grace_ms;
    int64_t kill_at_ms = tq_min(stop->term_at_ms + stop->kill_delay_ms,
                                term_at_ms + (kill_delay_ms < 0 ? usual_ms : kill_delay_ms));
    stop->term_at_ms = tq_min(stop->term_at_ms, term_at_ms);
    stop->kill_delay_ms = kill_at_ms - stop->term_at_ms;
    stop->checkpoints |= checkpoints;
    tq_cluster_hurry(self);
}

static void set_suspended(void *self, uint64_t id, bool is_suspended)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (!attempt || attempt->is_suspended == is_suspended)
        return;
    attempt->is_suspended = is_suspended;
    attempt->is_seen_paused = false;
    if (is_suspended)
        tq_cluster_set_flag(attempt, "is_paused", true);
    tq_cluster_hurry(self);
}

static void allow(void *self, uint64_t id, int64_t allowed_ms)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (attempt)
        attempt->awaits_orders = false;
    if (!attempt || attempt->allowed_ms == allowed_ms)
        return;
    attempt->allowed_ms = allowed_ms;
    attempt->is_limit_stale = true;
    tq_cluster_hurry(self);
}

static void send_signal(void *self, uint64_t id, int signal)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (!attempt || !signal)
        return;
    if (attempt->signals.count == MOST_PENDING_SIGNALS || !TQ_PUSH(attempt->signals, signal))
        tq_cluster_tell(attempt, "signal %d is dropped, since too many wait for Slurm", signal);
    tq_cluster_hurry(self);
}

static bool measure(void *self, uint64_t id, struct tq_use *use, json_t **samples)
{
    const struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (!attempt || !tq_cluster_flag(attempt, "has_begun"))
        return false;
    *use = attempt->ending.use;
    if (samples)
        *samples = attempt->ending.samples ? json_deep_copy(attempt->ending.samples) : json_array();
    return true;
}

static void forget(void *self, uint64_t id)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (attempt)
        tq_cluster_drop(attempt);
}

static void kept(void *self, uint64_t id, int revision)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, id);
    if (!attempt)
        return;
    attempt->kept_revision = revision;
    if (!tq_cluster_flag(attempt, "has_begun") || json_object_get(attempt->note, "verdict"))
        tq_cluster_hurry(self);
}

static void order_nodes(void *self, const json_t *orders)
{
    struct tq_cluster *cluster = self;
    json_decref(cluster->node_orders);
    cluster->node_orders = json_deep_copy(orders);
    cluster->nodes_hash = 0;
    cluster->nodes_due_ms = 0;
    tq_cluster_hurry(cluster);
}

const struct tq_executor tq_slurm_executor = {
    .name = "slurm",
    .create = create,
    .destroy = destroy,
    .deploy = deploy,
    .not_enforced = not_enforced,
    .start = start,
    .adopt = adopt,
    .adopted_all = adopted_all,
    .stop = stop,
    .set_suspended = set_suspended,
    .allow = allow,
    .signal = send_signal,
    .measure = measure,
    .forget = forget,
    .close_job = tq_cluster_close_job,
    .visit_open_jobs = tq_cluster_visit_open_jobs,
    .kept = kept,
    .order_nodes = order_nodes,
};
