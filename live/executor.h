/* What carries out the core's decisions. It knows attempts by their ids, and nothing of queues.
 * Attempts outlive the server, and keep to their limits without it. No call blocks for long. */
#ifndef TQ_LIVE_EXECUTOR_H
#define TQ_LIVE_EXECUTOR_H

#include <uv.h>

#include "live/deployment.h"
#include "live/launch.h"

struct tq_use {
    int64_t ran_ms, cpu_ms; /* so far, less suspensions */
    int64_t memory_mib, peak_memory_mib;
    int64_t pid; /* of its first process, or 0 */
};

struct tq_ending {
    uint64_t attempt;
    /* Completed, failed, timeout or out-of-memory; cancelled if a stop ended it; node-failed if it
     * was lost, as in a reboot, or if its prologue asked for another try. */
    enum tq_outcome outcome;
    int exit_code; /* -1 if there is none. With several processes, of the first that failed. */
    int signal;    /* that killed it, or 0 */
    const char *message; /* NULL, or why it could not start, was lost or was killed */
    int64_t ago_ms;      /* how long it is since it ended */
    struct tq_use use;
    /* The list of docs/protocol.md, or a map of `samples` and `node_samples`, or NULL. Their number
     * is bounded. */
    json_t *samples;
    bool holds_job; /* so that it runs again only if a person says so; `message` says why */
};

/* A node as Slurm has it. */
struct tq_node_report {
    enum tq_health health;
    const char *reason; /* empty if it is healthy */
};

struct tq_slurm_sight;

/* The executor calls these from the loop, never from within one of its own functions. What they are
 * given lasts for the call. */
struct tq_executor_listener {
    void *self;
    void (*ended)(void *self, const struct tq_ending *ending); /* nothing of it runs any more */
    void (*notice)(void *self, const char *text);              /* for the operator */

    /* The rest are for an executor whose attempts run elsewhere. It may call the first four from
     * within its own functions too. */
    /* Stores a map with the attempt, and then calls `kept` with `revision`. Of its keys, users see
     * `slurm_id`, and `remark`: a sentence on why the attempt does not run as the core thinks. */
    void (*keep)(void *self, uint64_t attempt, const json_t *note, int revision);
    const json_t *(*recall)(void *self, uint64_t attempt); /* that map, or NULL */
    /* The attempt's launch, composed anew. Returns 0, or -1 with `err` filled. */
    int (*describe)(void *self, uint64_t attempt, struct tq_launch *launch, struct tq_arena *arena,
                    struct tq_error *err);
    /* Whether its instance is to have another attempt, if this one ends with that outcome. Retries
     * after a failure do not count. */
    bool (*waits_again)(void *self, uint64_t attempt, enum tq_outcome outcome);
    /* One for each node of the site, whenever any may have changed. */
    void (*nodes_seen)(void *self, const struct tq_node_report *reports);
    /* Those entries of `order_nodes` have been carried out, or never can be. */
    void (*nodes_ordered)(void *self, json_t *orders);
    /* Each fresh listing, once the ends that it shows have been told: see live/cluster/sight.h. */
    void (*listed)(void *self, struct tq_slurm_sight *sight);
};

struct tq_executor_setting {
    uv_loop_t *loop;
    const char *state_folder; /* absolute */
    struct tq_executor_listener listener;
};

enum tq_finding {
    TQ_FOUND_BEGUN,       /* it runs or has run, and its end will be told, even if it was before */
    TQ_FOUND_NEVER_BEGUN, /* and never will, unless it is started anew under the same id */
};

struct tq_executor {
    const char *name;
    /* Returns NULL and fills `err` on failure. */
    void *(*create)(const struct tq_executor_setting *setting, struct tq_error *err);
    /* Leaves attempts running. The loop must then run, to close its handles. */
    void (*destroy)(void *self);
    /* Before any start, and after each change. Borrows `deployment` until the next call. */
    void (*deploy)(void *self, const struct tq_deployment *deployment);
    /* A new list of sentences, each on something that it cannot enforce here. */
    json_t *(*not_enforced)(void *self);

    /* Called only once the attempt is on disk. A start that fails is told as an end. */
    void (*start)(void *self, const struct tq_launch *launch);
    /* For each attempt that the store has as unfinished, when the server starts or has had to take
     * back what it could not store. */
    enum tq_finding (*adopt)(void *self, uint64_t attempt);
    /* Follows the adoptions: what is left of any other attempt can be cleared away. */
    void (*adopted_all)(void *self);

    /* The next four may be repeated, and do nothing to an attempt that has ended. */
    /* TERM after `grace_ms`, and KILL `kill_delay_ms` later; -1 there is the launch's. A second
     * stop can only bring those forward. With `checkpoints` it is first told to save its work. */
    void (*stop)(void *self, uint64_t attempt, int64_t grace_ms, int64_t kill_delay_ms,
                 bool checkpoints);
    void (*set_suspended)(void *self, uint64_t attempt, bool is_suspended);
    void (*allow)(void *self, uint64_t attempt, int64_t allowed_ms); /* in all, from its start */
    void (*signal)(void *self, uint64_t attempt, int signal);

    /* False if nothing is known yet. `samples` may be NULL, or else gets new ones, as an ending's.
     */
    bool (*measure)(void *self, uint64_t attempt, struct tq_use *use, json_t **samples);
    /* Its end is on disk, so its record is no longer needed. */
    void (*forget)(void *self, uint64_t attempt);
    /* Nothing of the job is left: its shared scratch folder, if it has one, goes. */
    void (*close_job)(void *self, uint64_t job);
    /* For what a crash left: each job that has something to close. `visit` may close it. */
    void (*visit_open_jobs)(void *self, void (*visit)(void *asker, uint64_t job), void *asker);

    /* These two are NULL in the local executor. */
    /* The note of that revision is on disk. */
    void (*kept)(void *self, uint64_t attempt, int revision);
    /* All that operators have ordered and that is not yet carried out: a map from nodes' names to
     * {"health": an enum tq_health, "reason": TEXT}. It replaces the last. */
    void (*order_nodes)(void *self, const json_t *orders);
};

extern const struct tq_executor tq_local_executor, tq_slurm_executor;

#endif
