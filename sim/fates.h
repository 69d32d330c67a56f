/* How each job of a replay that is not plain stands, and what its instances carry from one attempt
 * to the next. */
#ifndef TQ_SIM_FATES_H
#define TQ_SIM_FATES_H

#include "core/base/table.h"
#include "sim/sim.h"

/* Zeroed until the job is submitted. */
struct tq_fate {
    uint64_t first_task;    /* the tasks of all jobs are numbered in the order of submission */
    int64_t first_start_ms; /* or TQ_NO_TIME */
    uint32_t running;       /* attempts, less the suspended */
    uint8_t outcome;        /* an enum tq_outcome, which is unknown while it is unfinished */
    bool has_started;       /* any attempt, if only to prepare a node */
    bool is_submitted;
};

struct tq_fates {
    struct tq_fate *by_row;
    uint64_t task_count;
    /* By tq_instance_key: */
    struct tq_table saved_ms; /* of the trace's run time */
    struct tq_table errors;   /* how often it has exited with one */
};

/* False without memory; call tq_fates_free all the same. */
bool tq_fates_init(struct tq_fates *fates, size_t row_count);
void tq_fates_free(struct tq_fates *fates);

void tq_fates_submit(struct tq_fates *fates, size_t row, size_t task_count);

static inline bool tq_fates_is_unfinished(const struct tq_fates *fates, size_t row)
{
    return fates->by_row[row].is_submitted && fates->by_row[row].outcome == TQ_OUTCOME_UNKNOWN;
}

enum tq_prospect tq_fates_prospect(const struct tq_fates *fates,
                                   const struct tq_dependency *dependency);

/* No two instances of a replay share one. */
uint64_t tq_instance_key(const struct tq_fates *fates, size_t row, uint32_t task,
                         uint32_t instance);

/* Adds to an instance's amount in one of the two tables. False without memory. */
bool tq_fates_add(struct tq_table *amounts, uint64_t key, int64_t amount);

void tq_fates_forget(struct tq_fates *fates, uint64_t key);

#endif
