/* Two stored runs of one workload: where their schedules part, and who gains and loses. */
#ifndef TQ_EXPERIMENTS_EXPLAIN_DIFF_H
#define TQ_EXPERIMENTS_EXPLAIN_DIFF_H

#include "experiments/explain.h"

#define TQ_SIDES 2 /* A, then B */
#define TQ_NO_ROW SIZE_MAX
#define TQ_DEEDS_SHOWN 3
#define TQ_MOVERS_SHOWN 5

/* At one time, they come in this order. */
enum tq_deed_kind {
    TQ_DEED_END,
    TQ_DEED_REFUSE,
    TQ_DEED_SUSPEND,
    TQ_DEED_RESUME,
    TQ_DEED_START,
    TQ_DEED_PLACE, /* both start it, on different nodes */
};

/* What one run does at a time, and the other does not. */
struct tq_deed {
    enum tq_deed_kind kind;
    int side;
    size_t rows[TQ_SIDES]; /* the other may be TQ_NO_ROW */
    uint32_t task, instance;
    int32_t attempt;
    enum tq_outcome outcome;
    const char *reason;              /* may be empty */
    int64_t other_ms;                /* when the other run does the like; or TQ_NO_TIME */
    uint32_t first_nodes[TQ_SIDES];  /* of TQ_DEED_PLACE */
    struct tq_phrase held_elsewhere; /* what holds the job in the other run then; or empty */
};

struct tq_parting {
    int64_t time_ms; /* TQ_NEVER_MS if there is none */
    struct tq_deed deeds[TQ_DEEDS_SHOWN];
    size_t count; /* with those that are not kept */
};

struct tq_job_pair {
    size_t rows[TQ_SIDES];
    int64_t waited_ms[TQ_SIDES]; /* as in a timeline */
};

/* Jobs of one sort, of which the first are kept. */
struct tq_job_list {
    struct tq_job_pair first[TQ_MOVERS_SHOWN];
    size_t count;
    double change_ms; /* summed over them all: the wait in B less that in A */
};

struct tq_diff {
    struct tq_rerun *runs[TQ_SIDES];
    const char *names[TQ_SIDES];
    size_t *row_in_b; /* for each of A's; or TQ_NO_ROW. Jobs are matched by id, in order. */
    size_t only_in[TQ_SIDES];
    size_t changed; /* jobs of both whose submission, run time, limit or request differs */
    struct tq_parting first;
    struct tq_parting first_in_time; /* leaving aside which nodes are chosen */
    /* Of the jobs that started in both, those that wait less in B and more, the most first: */
    struct tq_job_list gainers, losers;
    size_t compared;
    double mean_wait_ms[TQ_SIDES];
    struct tq_job_list ran_only_in[TQ_SIDES]; /* of the jobs that both have */
    const char *mismatches[TQ_SIDES];         /* as from tq_rerun_mismatch */
};

/* Borrows the runs and their names. It is an error if they have few jobs in common. Returns NULL
 * and fills `err` on failure. */
struct tq_diff *tq_diff_create(struct tq_rerun *const runs[TQ_SIDES],
                               const char *const names[TQ_SIDES], struct tq_error *err);

/* Accepts NULL. */
void tq_diff_destroy(struct tq_diff *diff);

static inline bool tq_diff_has_one_workload(const struct tq_diff *diff)
{
    return diff->only_in[0] + diff->only_in[1] + diff->changed == 0;
}

/* Lines of at most 80 columns. */
void tq_diff_write_text(const struct tq_diff *diff, FILE *out);

/* NULL without memory. */
json_t *tq_diff_json(const struct tq_diff *diff);

/* "started", "preempted", ... */
const char *tq_deed_name(const struct tq_deed *deed);

#endif
