/* The parts of experiments/causes.h. */
#ifndef TQ_EXPERIMENTS_CAUSES_STORE_H
#define TQ_EXPERIMENTS_CAUSES_STORE_H

#include "experiments/causes.h"
#include "experiments/wait_spans.h"

/* What the first replay shows. */
struct tq_causes_store {
    /* When an instance waited or a node was drained. At other times, the causes need no sample.
     * Once that replay is over, they rise, lie apart, and lie within the period. */
    TQ_ARRAY(struct tq_stretch) busy;
    struct tq_sample last;
    TQ_ARRAY(bool) is_drained; /* by node, as far as any has changed */
    size_t drained_count;
    double waiting_ms;  /* summed over jobs */
    double attempts_ms; /* their lengths */
};

enum tq_idler {
    TQ_IDLER_CORES,
    TQ_IDLER_GPUS,
    TQ_IDLER_COUNT
};

static inline enum tq_resource tq_idler_resource(int idler)
{
    return idler == TQ_IDLER_CORES ? TQ_MILLICORES : TQ_MILLIGPUS;
}

/* Thousandths times milliseconds. */
struct tq_idle_totals {
    double held, down;
    double idle_while_busy, idle_otherwise;
};

/* The exact figures of the second replay, interval by interval. Start from zero, but for the first
 * two. */
struct tq_totals_by_time {
    const struct tq_causes *causes; /* with its intervals' times set */
    const struct tq_summary *summary;
    double wait_ms[TQ_CAUSE_INTERVALS][TQ_CAUSE_KINDS];
    struct tq_idle_totals idle[TQ_CAUSE_INTERVALS][TQ_IDLER_COUNT];
    struct tq_resources up, down, held; /* now */
    /* How far it has counted: */
    int64_t now_ms;
    size_t interval, next_busy;
    struct tq_node_tally *nodes; /* by node */
    struct tq_wait_spans spans;  /* whose observer the replay needs too */
};

/* False without memory; call tq_totals_by_time_free all the same. */
bool tq_totals_by_time_init(struct tq_totals_by_time *totals);
void tq_totals_by_time_free(struct tq_totals_by_time *totals);

struct tq_observer tq_totals_by_time_observer(struct tq_totals_by_time *totals);

/* The index among the causes' kinds of a scored job; 0 where there are none. */
static inline size_t tq_cause_kind_of(const struct tq_summary *summary, size_t row)
{
    const struct tq_groups *kinds = summary->by[TQ_BY_KIND].groups;
    return kinds ? (size_t)tq_min(kinds->of_row[row], TQ_CAUSE_KINDS - 1) : 0;
}

/* Replays with samples at those times, and fills the figures of `causes`, whose intervals have
 * their times. Returns 0, or -1 with `err` filled. */
int tq_causes_estimate(struct tq_causes *causes, const struct tq_summary *summary,
                       const int64_t *times_ms, struct tq_error *err);

#endif
