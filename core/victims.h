/* The running instances that may be preempted, and the rules by which. */
#ifndef TQ_CORE_VICTIMS_H
#define TQ_CORE_VICTIMS_H

#include "core/change_log.h"
#include "core/intrusion.h"
#include "core/strata.h"

struct tq_life;

struct tq_victim {
    struct tq_job *job;
    const struct tq_preemption_rule *rule;
    bool leads; /* it and those after it, up to the next that leads, are taken or spared together */
};

/* Victims whose pools could not spare them: a digest of the pools, and the smallest of them. */
struct tq_denial {
    uint64_t pools;
    int64_t least_millicores;
};

/* See core/despair.h. */
struct tq_despair {
    int64_t shape_number, rank;
    bool is_guaranteed, is_patient;
    size_t part;
    int64_t lacking; /* slots for that part, when the log of gains was at `gains_read` */
    uint64_t gains_read;
    uint64_t lenders;
    struct tq_denial denied;
};

/* For whom `chosen` was chosen, and when. It holds until a job takes or leaves nodes, is given
 * notice, or a pass begins. */
struct tq_choice {
    const struct tq_job *taker; /* NULL for nobody */
    int64_t taker_number, shape_number, rank;
    uint64_t dues_edition;
    int64_t start_count;
};

struct tq_victims {
    struct tq_tree running; /* lowest rank first, then the latest started */
    struct tq_tree leaving; /* those under notice, whose room a taker has first and for nothing */
    struct tq_tree young;   /* by when a least run time next ends, through `in_bucket` */
    int64_t start_count;
    uint64_t whole_job_rules, least_run_rules;
    uint64_t *rules_of_class; /* a bit for each rule that has its nodes */
    TQ_ARRAY(struct tq_victim) chosen;
    /* Scratch: the nodes as they would be without the chosen, laid out as the cluster's rooms. */
    uint64_t edition;
    uint64_t *edition_of;
    int64_t *rooms;
    TQ_ARRAY(int64_t) spare_slots; /* for each part of the taker */
    int64_t *taken_millicores;     /* from each pool */
    TQ_ARRAY(struct tq_yield) yields;
    /* For core/despair.c: */
    TQ_ARRAY(struct tq_despair) despairs;
    struct tq_table despair_by_hash; /* to an index there, plus one */
    struct tq_change_log gains;      /* nodes where more may have come within a taker's reach */
    struct tq_strata strata;         /* the cores of `running` and `leaving` */
    struct tq_choice choice;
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

static inline struct tq_job *tq_victim_at(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_job, in_queue);
}

/* Call first in a pass. */
void tq_victims_catch_up(struct tq_life *life);
void tq_victims_note_gain(struct tq_victims *victims, const tq_runs *runs);

/* NULL if the victim is safe there, or the node is of no use to the taker. */
const struct tq_preemption_rule *tq_rule_on_class(const struct tq_life *life,
                                                  const struct tq_job *taker,
                                                  const struct tq_job *victim, size_t class_index);
const struct tq_preemption_rule *tq_victim_rule(const struct tq_life *life,
                                                const struct tq_job *taker,
                                                const struct tq_job *victim, uint32_t node);

int64_t tq_rule_grace_ms(const struct tq_preemption_rule *rule);
int64_t tq_victim_safe_until_ms(const struct tq_job *victim, const struct tq_preemption_rule *rule);

/* How long the victim would keep the taker waiting. */
int64_t tq_victim_delay_ms(const struct tq_life *life, const struct tq_victim *victim);

/* What the victim would give up of that run. False if it is on a node that the taker cannot have by
 * the victim's rule. */
bool tq_victim_yields(const struct tq_life *life, const struct tq_job *taker,
                      const struct tq_victim *victim, size_t run_index, struct tq_run *yield);

#endif
