/* The executor that has Slurm run attempts: what its files share. It works in rounds. A round lists
 * Slurm's jobs and nodes, compares them with what should be, and gives the orders that are missing.
 * The next begins only when those have ended. So any order may fail, and an outage is a long round.
 */
#ifndef TQ_LIVE_CLUSTER_CLUSTER_H
#define TQ_LIVE_CLUSTER_CLUSTER_H

#include "core/base/array.h"
#include "core/base/table.h"
#include "core/base/units.h"
#include "live/cluster/runner.h"
#include "live/executor.h"
#include "live/slurm/index.h"
#include "live/system.h"
#include "live/wire.h"

#define TQ_MARK_STEM "twinq:"
/* Before a refusal counts as Slurm's last word. */
#define TQ_MOST_REFUSALS 3
/* Slurm takes a longer limit for none. */
#define TQ_LONGEST_SLURM_LIMIT_MS (365 * TQ_DAY_MS)

/* If a job ends within this, and the controller crashes before it has saved that, Slurm may have it
 * as running for good. An older one it finds missing when the node registers. */
#define TQ_YOUTH_MS TQ_MINUTE_MS

/* Times in this file are by tq_steady_ms. */

struct tq_cluster_stop {
    int64_t term_at_ms; /* TQ_NEVER_MS until it is stopped */
    int64_t kill_delay_ms;
    bool checkpoints;
};

/* An order that is repeated, since the nodes may miss it. */
struct tq_cluster_repeat {
    int signal;
    int64_t next_ms, pause_ms;
};

/* Of the question to its first node's logbook. */
enum tq_recall {
    TQ_RECALL_UNASKED,
    TQ_RECALL_ASKED,
    TQ_RECALL_BLANK,
    TQ_RECALL_UNENDED,  /* it has begun, and not ended by itself */
    TQ_RECALL_ANSWERED, /* in any other way, or not at all */
};

struct tq_cluster_attempt {
    TAILQ_ENTRY(tq_cluster_attempt) link;
    struct tq_cluster *cluster;
    uint64_t id;
    /* All that must outlast the server. Call tq_cluster_keep after a change.
     *   job, attempt, uid, kill_delay_ms
     *   hosts        a map from its nodes' names to what it holds there, and its `vnodes`
     *   is_adopted   a user sent its Slurm job, which runs nothing of ours
     *   member       "17_3", if that is a member of an array, which gets an id of its own later
     *   slurm_id     once sbatch has answered, and sent_ms, on the Unix clock
     *   submit_ms, restarts   of that job when it was first listed
     *   allowed_ms   as its nodes were told at the start
     *   account, qos   as passed to sbatch, or null once Slurm has refused it
     *   folder, first_node, wants_prologue, has_prologue_run, has_epilogue_run   for errands
     *   is_reserved  Slurm may have a reservation for it
     *   has_begun and start_ms, is_paused (by us), is_retimed, is_checkpointed, remark
     *   verdict      how it ends once its Slurm job is gone: see tq_cluster_take_back */
    json_t *note;
    int revision, kept_revision;
    int64_t slurm_id; /* as in the note, or 0 */
    int64_t made_ms;

    /* What the server has ordered: */
    bool awaits_orders; /* after a restart; a server with a full disk cannot repeat them */
    int64_t allowed_ms;
    bool is_suspended;
    struct tq_cluster_stop stop;
    TQ_ARRAY(int) signals; /* yet to be sent */

    /* How far that has got: */
    bool is_submitting;
    int failure_count, refusal_count; /* of its latest step; only the second are sure to last */
    int64_t retry_ms;
    uint64_t first_round; /* the first that must list it */
    bool is_pinned, is_spread_settled;
    bool may_be_released;
    int release_count;
    int64_t released_ms; /* when it was first known to be, or 0 */
    int64_t running_since_ms, termed_ms, completing_since_ms, missing_since_ms; /* or 0 */
    int64_t next_suspension_ms;
    int64_t unsettled_since_ms; /* see tq_cluster_has_waited */
    bool is_limit_stale;        /* Slurm's own */
    bool is_stop_sent, is_seen_paused, may_be_accounted;
    struct tq_cluster_repeat stop_repeat, limit_repeat;

    struct tq_ending ending; /* its use so far; and all the rest once it `has_ended` */
    struct tq_arena arena;   /* for that */
    uint64_t post_hash;
    int64_t posted_ran_ms;
    bool is_cleared_by_nodes; /* as their last post says */
    enum tq_recall recall;
    bool is_in_hook;
    bool has_posted, has_ended, is_told;
};

/* What `scontrol show config` says. */
struct tq_cluster_traits {
    bool are_known;
    bool places_tasks; /* as an arbitrary distribution says, and has no lists of reserved cores */
    bool enforces_memory; /* so that a job cannot do with next to none */
    bool has_memory_default;
    bool gives_whole_nodes, gives_whole_cores;
};

/* See errands.h. */
struct tq_cluster_errands {
    struct tq_runner hook_runner, sweep_runner;
    json_t *sweeps; /* by node, of those that run or have failed: `next_ms` and `pause_ms` */
    int64_t next_sweep_ms;
};

/* See guests.h. */
struct tq_cluster_guests {
    char *configuration;         /* as `scontrol show config` gave it */
    struct tq_slurm_index index; /* of this round's jobs */
    bool has_details, wants_details;
    int64_t busy_rounds;    /* in a row, in which the server has given orders */
    int64_t handed_back_ms; /* or 0 */
    json_t *uncounted;      /* the ids of running jobs that the server could not place */
    json_t *closed;         /* why, by the name of each node that has such a job */
};

struct tq_cluster_batch;

struct tq_cluster {
    struct tq_executor_setting setting;
    const struct tq_deployment *deployment;
    char mark[32]; /* begins the comment of each job that this server submits */
    TAILQ_HEAD(, tq_cluster_attempt) attempts;
    struct tq_table by_id;

    struct tq_runner round_runner, submit_runner;
    uv_timer_t round_timer, submit_timer;
    int open_handles;
    struct tq_cluster_errands errands;
    struct tq_cluster_guests guests;

    uint64_t round, compared_round;
    bool is_in_round, is_unreachable;
    bool is_wide, must_widen;  /* the listing has all partitions, since a job is not in ours */
    int64_t due_ms, rested_ms; /* the next begins at the later */
    int64_t pause_ms;          /* grows to the poll interval while nothing happens */
    int64_t began_ms, listed_ms, listing_ms;
    struct tq_slurm_command command;
    struct tq_slurm_listing jobs; /* for one round */
    TQ_ARRAY(struct tq_cluster_batch *) batches;
    size_t next_batch;
    const char *order_target; /* while the end of its order is told */
    int64_t next_complaint_ms;

    struct tq_cluster_traits traits;
    struct tq_slurm_listing nodes;
    struct tq_table node_places; /* in `nodes`, from 1, by the hash of the name */
    int64_t nodes_due_ms, nodes_changed_ms;
    uint64_t nodes_round;
    uint64_t nodes_hash; /* of what was last reported; 0 to report again */
    json_t *node_orders, *given_node_orders, *done_node_orders;
    json_t *disagreements;  /* sentences, on the site and Slurm */
    json_t *label_refusals; /* its keys are the notices given of accounts and QOS levels */
};

/* attempts.c */

struct tq_cluster_attempt *tq_cluster_find(const struct tq_cluster *cluster, uint64_t id);

/* Takes over `note`. NULL without memory. */
struct tq_cluster_attempt *tq_cluster_add(struct tq_cluster *cluster, uint64_t id, json_t *note);
void tq_cluster_drop(struct tq_cluster_attempt *attempt);

/* Has the note stored. A round follows once it is. */
void tq_cluster_keep(struct tq_cluster_attempt *attempt);
bool tq_cluster_is_kept(const struct tq_cluster_attempt *attempt);

/* Of the note. The second keeps it, if that is a change. */
bool tq_cluster_flag(const struct tq_cluster_attempt *attempt, const char *key);
void tq_cluster_set_flag(struct tq_cluster_attempt *attempt, const char *key, bool flag);

void tq_cluster_notice(struct tq_cluster *cluster, const char *format, ...) TQ_PRINTF(2, 3);

/* A notice that begins with the job's ids. */
void tq_cluster_tell(struct tq_cluster_attempt *attempt, const char *format, ...) TQ_PRINTF(2, 3);

/* The same, unless it is the standing remark, which it becomes. Users see that. */
void tq_cluster_remark(struct tq_cluster_attempt *attempt, const char *format, ...) TQ_PRINTF(2, 3);
void tq_cluster_clear_remark(struct tq_cluster_attempt *attempt);

/* For one whose fate more news may soon make clear: whether so long has passed since the first such
 * call. If not, a round follows when it has. */
bool tq_cluster_has_waited(struct tq_cluster_attempt *attempt, int64_t patience_ms);

/* See the listener's call of that name. */
bool tq_cluster_waits_again(const struct tq_cluster_attempt *attempt, enum tq_outcome outcome);

/* endings.c */

/* For one of which nothing runs. It is told in a round. `message` may be NULL. */
void tq_cluster_end(struct tq_cluster_attempt *attempt, enum tq_outcome outcome,
                    const char *message);

/* For one whose job Slurm has as ended. */
void tq_cluster_end_as_listed(struct tq_cluster_attempt *attempt,
                              const struct tq_slurm_listed_job *job);

enum tq_verdict_flag {
    TQ_VERDICT_HOLDS = 1,      /* the twinq job */
    TQ_VERDICT_IF_WAITING = 2, /* it is void if the job begins after all */
};

/* For one that may have a Slurm job: once that is cancelled, or held again, it ends so. The first
 * verdict stands. */
void tq_cluster_take_back(struct tq_cluster_attempt *attempt, enum tq_outcome outcome,
                          unsigned flags, const char *format, ...) TQ_PRINTF(4, 5);

/* For one that Slurm has requeued: gives it a verdict, once the cause is clear. */
void tq_cluster_take_back_requeued(struct tq_cluster_attempt *attempt,
                                   const struct tq_slurm_listed_job *job);

/* For a user's own job that has ended: gives it such a verdict if it is to wait again. */
void tq_cluster_save_for_later(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job);

/* Gives the orders for that. False if it has no verdict. */
bool tq_cluster_carry_out_verdict(struct tq_cluster_attempt *attempt,
                                  const struct tq_slurm_listed_job *job);

/* For one whose job Slurm does not have any more. */
void tq_cluster_end_as_lost(struct tq_cluster_attempt *attempt);

/* Its `ending` stays as it is if the text is no post. */
void tq_cluster_take_post(struct tq_cluster_attempt *attempt, const char *text);

/* Reads its use, and what its nodes have posted. */
void tq_cluster_read_use(struct tq_cluster_attempt *attempt, const struct tq_slurm_listed_job *job);

/* rounds.c */

/* Each sees to it that a round begins: at that time at the latest; or at once, with more soon. */
void tq_cluster_wake_at(struct tq_cluster *cluster, int64_t time_ms);
void tq_cluster_hurry(struct tq_cluster *cluster);

/* A notice of an order that has failed, unless there was one a short while ago. */
void tq_cluster_complain(struct tq_cluster *cluster, const char *failure);

/* Its orders have ended. */
void tq_cluster_end_round(struct tq_cluster *cluster);

/* orders.c */

/* A round's orders are given in this order, so that cores are free before they are taken. */
enum tq_order_rank {
    TQ_ORDER_NODES,
    TQ_ORDER_WAKING, /* a job that is to take a signal */
    TQ_ORDER_FREEING,
    TQ_ORDER_RESUMING,
    TQ_ORDER_PINNING,
    TQ_ORDER_RELEASING,
    TQ_ORDER_LOOKING,
    TQ_ORDER_RANK_COUNT
};

/* `attempt` is NULL if the order is for none, or for one that has been forgotten meanwhile. */
typedef void tq_order_ended(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                            const struct tq_program_result *result);

struct tq_cluster_order {
    enum tq_order_rank rank;
    const char *const *words; /* copied */
    /* NULL; or orders with the same words are one command, whose last word is this and then their
     * `targets`, with commas between. */
    const char *list_prefix;
    const char *target;
    tq_order_ended *ended; /* may be NULL. It is not called if the round is cut short. */
};

/* Within a round only. An order that is lost for lack of memory is missed by the next round. */
void tq_cluster_order(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                      const struct tq_cluster_order *order);

/* The usual one: those words, and then the jobs' ids. */
#define TQ_ORDER_JOB(attempt, job, order_rank, on_end, ...)                                        \
    tq_cluster_order((attempt)->cluster, (attempt),                                                \
                     &(struct tq_cluster_order){ (order_rank),                                     \
                                                 (const char *[]){ __VA_ARGS__, NULL }, "",        \
                                                 (job)->id, (on_end) })

/* Gives them one by one, and then ends the round. */
void tq_cluster_give_orders(struct tq_cluster *cluster);
void tq_cluster_drop_orders(struct tq_cluster *cluster);

/* Whether a failure says that Slurm could not be asked, and not that it refuses. */
bool tq_cluster_is_outage(const struct tq_program_result *result);

/* For an order whose refusal would else go unseen: it becomes the attempt's remark. */
tq_order_ended tq_cluster_remark_on_refusal;

/* A text that lasts for the round; "" without memory. */
const char *tq_cluster_print(struct tq_cluster *cluster, const char *format, ...) TQ_PRINTF(2, 3);

/* submit.c */

/* Runs sbatch, from the loop, for the attempts that have no Slurm job. */
void tq_cluster_submit_soon(struct tq_cluster *cluster);

/* Cancels the listed jobs that have this server's mark and are no attempt's. */
void tq_cluster_cancel_strays(struct tq_cluster *cluster);

/* The id of the attempt whose mark the comment has, or 0. */
uint64_t tq_cluster_marked_attempt(const struct tq_cluster *cluster, const char *comment);

/* Whether the comment is the mark of a twinq server, this or another. */
bool tq_cluster_is_mark(const char *comment);

/* waiting.c and running.c: each compares a listed job with what should be. */

void tq_cluster_follow_waiting(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job);
void tq_cluster_follow_running(struct tq_cluster_attempt *attempt,
                               const struct tq_slurm_listed_job *job);

/* missing.c */

void tq_cluster_follow_missing(struct tq_cluster_attempt *attempt);

/* nodes.c */

/* Takes over the listing. False without memory. */
bool tq_cluster_take_nodes(struct tq_cluster *cluster, struct tq_slurm_listing *nodes);

/* NULL if Slurm has none of that name. */
const struct tq_slurm_listed_node *tq_cluster_node(const struct tq_cluster *cluster,
                                                   const char *name);

bool tq_cluster_manages(const struct tq_cluster *cluster, const char *partitions);

/* One of its nodes that has stopped taking work since the core chose it, or NULL. */
const char *tq_cluster_newly_closed_node(const struct tq_cluster_attempt *attempt);

/* Tells the server of changes, and gives the operators' orders. */
void tq_cluster_follow_nodes(struct tq_cluster *cluster);

/* survey.c */

void tq_cluster_read_traits(struct tq_cluster_traits *traits, const char *configuration);

bool tq_cluster_has_other_partition(const struct tq_cluster *cluster, const char *partitions);

/* Compares the site with Slurm's nodes and traits, and tells of each new disagreement. */
void tq_cluster_survey(struct tq_cluster *cluster);

static inline const struct tq_server_settings *tq_cluster_settings(const struct tq_cluster *cluster)
{
    return &cluster->deployment->config->server;
}

#endif
