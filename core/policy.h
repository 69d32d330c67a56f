/* The policy interfaces. A policy is a table of functions in one file of policies/, and one line in
 * policies/registry.c. The caller hands the core the tables that it wants. */
#ifndef TQ_CORE_POLICY_H
#define TQ_CORE_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/site.h"

struct tq_intrusion;
struct tq_job;
struct tq_offer;
struct tq_rules;
struct tq_view;

#define TQ_MAX_POLICY_KEYS 4

/* A whole-number setting that a policy takes from the `policy` section of the site file. */
struct tq_policy_key {
    const char *name; /* NULL ends the list */
    int64_t least, most;
};

/* Decides which waiting jobs start. See core/view.h for what it may read and do. */
struct tq_backfill {
    const char *name;
    struct tq_policy_key keys[TQ_MAX_POLICY_KEYS];
    bool keeps_promises; /* a waiting job's booking is a fact, which is exported with the state */

    /* Returns NULL without memory. A policy with no state leaves `create` and `destroy` NULL. */
    void *(*create)(struct tq_view *view);
    void (*destroy)(void *self);
    void (*pass)(void *self, struct tq_view *view);
    /* Optional: a job from an exported state was added, running or waiting; a running job has
     * outlived its predicted time, and is now planned to its limit; or the core itself has given
     * a job its nodes. A node that closes is told as a running job that holds all its cores for
     * ever, and leaves when the node opens; then one with no runs is added. Those
     * records last only for the call. Licences are limits, so a policy that takes short cuts where
     * there are none asks `view->limits.are_any`. */
    void (*job_restored)(void *self, struct tq_job *job);
    /* Optional: a running job is about to end, or a waiting one to be cancelled. */
    void (*job_leaving)(void *self, struct tq_job *job);
    /* Optional: follows `pass`, for the jobs over a soft limit. Without it they start in order, and
     * only while no other job waits. */
    void (*second_round)(void *self, struct tq_view *view);
    /* Optional: whether a start that the core would make itself (core/intrusion.h) delays no
     * reservation ahead of its job. Without it, only the first job in the queue may preempt. */
    bool (*tolerates)(void *self, const struct tq_intrusion *intrusion);
    bool has_cycles; /* it goes by the rules' `cycle`, and so needs rules: see core/cycle.h */
    /* Optional: the core itself is about to give a job its nodes, which need not be free.
     * `job_restored` is then not called for that. */
    void (*job_seating)(void *self, const struct tq_intrusion *seating);
};

/* A job that is being placed, for a start at some time. */
struct tq_siting {
    const struct tq_view *view;
    const struct tq_job *job;
    int64_t start_ms;
};

#define TQ_MAX_COST (INT64_C(1) << 60)

/* Orders the nodes for a vnode: by cost, by tier, then by score, lowest first; then as the site
 * lists them. */
struct tq_placement {
    const char *name;
    /* Compares two classes, as strcmp does, to sort them into tiers. NULL: all are one tier. */
    int (*compare_classes)(const struct tq_node_class *a, const struct tq_node_class *b);
    /* Between -TQ_MAX_AMOUNT and TQ_MAX_AMOUNT. */
    int64_t (*score)(int64_t idle_millicores);
    /* Taking cores never raises a score, so a node is filled before the next is tried. */
    bool packs;
    bool takes_last; /* ties go to the node that the site lists last */
    /* Optional, both or neither. Where `has_costs`, every node with room for the job is asked for
     * its cost, from 0 to TQ_MAX_COST. It may depend on the offer's room only for a job with GPUs.
     */
    bool (*has_costs)(const struct tq_siting *siting);
    int64_t (*cost)(const struct tq_siting *siting, const struct tq_offer *offer);
};

enum tq_overrun {
    TQ_OVERRUN_KILL,  /* a job still running at its limit ends then */
    TQ_OVERRUN_ALLOW, /* it runs on, and is planned as about to end */
};

struct tq_policy {
    const struct tq_backfill *backfill;
    int64_t backfill_settings[TQ_MAX_POLICY_KEYS]; /* in the order of its keys; 0 when not set */
    const struct tq_placement *placement;
    enum tq_overrun overrun;
    const struct tq_rules *rules; /* core/rules.h; borrowed for the core's life; may be NULL */
};

#endif
