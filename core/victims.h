/* The running instances that may be preempted, and the choice among them: see docs/preemption.md.
 */
#ifndef TQ_CORE_VICTIMS_H
#define TQ_CORE_VICTIMS_H

#include "core/intrusion.h"

struct tq_life;

struct tq_victim {
    struct tq_job *job;
    const struct tq_preemption_rule *rule;
    bool leads; /* it and those after it, up to the next that leads, are taken or spared together */
};

struct tq_victims {
    struct tq_tree running; /* lowest rank first, then the latest started */
    struct tq_tree leaving; /* those under notice, whose room a taker has first and for nothing */
    int64_t start_count;
    uint64_t *rules_of_class; /* a bit for each rule that has its nodes */
    TQ_ARRAY(struct tq_victim) chosen;
    /* Scratch: the nodes as they would be without the chosen, laid out as the cluster's rooms. */
    uint64_t edition;
    uint64_t *edition_of;
    int64_t *rooms;
    TQ_ARRAY(int64_t) spare_slots; /* for each part of the taker */
    int64_t *taken_millicores;     /* from each pool */
    TQ_ARRAY(struct tq_yield) yields;
};

/* False without memory; call tq_victims_free all the same. */
bool tq_victims_init(struct tq_life *life);
void tq_victims_free(struct tq_victims *victims);

bool tq_is_under_notice(const struct tq_job *job);

/* For a record that has begun to run, or been given notice. It is taken out when it gives up its
 * nodes. */
void tq_victims_add(struct tq_life *life, struct tq_job *job);
void tq_victims_remove(struct tq_life *life, struct tq_job *job);

/* TQ_NO_RANK if there is none. */
int64_t tq_victims_lowest_rank(const struct tq_life *life);

/* Whether the taker could start now, at the cost of `chosen`, which may be none. */
bool tq_victims_choose(struct tq_life *life, const struct tq_job *taker);

/* How long the victim would keep the taker waiting. */
int64_t tq_victim_delay_ms(const struct tq_life *life, const struct tq_victim *victim);

/* What the victim would give up of that run. False if it is on a node that the taker cannot have by
 * the victim's rule. */
bool tq_victim_yields(const struct tq_life *life, const struct tq_job *taker,
                      const struct tq_victim *victim, size_t run_index, struct tq_run *yield);

/* Whether some waiting job could take from `head`, were it to start on those runs, and so start. */
bool tq_victims_would_include(struct tq_life *life, const struct tq_job *head, const tq_runs *runs);

#endif
