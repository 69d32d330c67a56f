/* One search for victims: see docs/preemption.md. */
#ifndef TQ_CORE_HUNT_H
#define TQ_CORE_HUNT_H

#include "core/life.h"

struct tq_hunt {
    struct tq_life *life;
    struct tq_victims *victims;
    const struct tq_job *taker;
    const struct tq_shape *shape; /* as reservations leave it */
    bool is_guaranteed;
    bool is_patient;  /* it counts what it would have to wait for */
    uint64_t lenders; /* a digest of the pools that lend */
    /* It passes over what would take a pool too low, with those chosen so far. */
    bool minds_budgets;
    /* What it has been denied that may yet be had, though no node gains anything: */
    bool has_doubts;
    struct tq_denial denied;
};

/* Whether the taker could start now, at the cost of the victims' `chosen`, which may be none. */
bool tq_hunt_choose(struct tq_life *life, const struct tq_job *taker);

/* Whether some waiting job could take from `head`, were it to start on those runs (NULL: on any),
 * and so start. */
bool tq_hunt_would_take(struct tq_life *life, const struct tq_job *head, const tq_runs *runs);

/* The rule by which the hunt may take a running record on that node, or NULL. */
const struct tq_preemption_rule *tq_hunt_rule(struct tq_hunt *hunt, const struct tq_job *victim,
                                              uint32_t node);

#endif
