/* All that one replay decides, kept so that two can be compared. */
#ifndef TQ_EXPERIMENTS_EXPLAIN_RECORD_H
#define TQ_EXPERIMENTS_EXPLAIN_RECORD_H

#include "experiments/explain_diff.h"

/* An attempt, a refusal, a suspension or a resumption. */
struct tq_record_entry {
    int64_t time_ms, end_ms; /* only an attempt has an end */
    uint64_t nodes;          /* a hash of their names, and of what it asked for on each */
    uint32_t job;            /* the same number in both runs */
    uint32_t row, task, instance, first_node;
    int32_t attempt;
    uint8_t kind, outcome, reason, stop_reason; /* an attempt is a TQ_DEED_START */
};

struct tq_record_job {
    int64_t waited_ms;
    bool has_started;
};

/* Start from zero. */
struct tq_record {
    TQ_ARRAY(struct tq_record_entry) entries; /* in the order of tq_record_compare */
    struct tq_record_job *jobs;               /* by row */
};

/* Replays. `numbers` gives each row's `job`; with NULL, that is the row. Returns 0, or -1 with
 * `err` filled. Either way, call tq_record_free. */
int tq_record_replay(struct tq_record *record, struct tq_rerun *rerun, const uint32_t *numbers,
                     struct tq_error *err);
void tq_record_free(struct tq_record *record);

/* 0 for entries of two runs that stand for the same thing. */
int tq_record_compare(const void *a, const void *b);

/* Fills the diff's partings, with what holds their jobs. Returns 0, or -1 with `err` filled. */
int tq_find_partings(struct tq_diff *diff, const struct tq_record records[TQ_SIDES],
                     const size_t *row_in_a, struct tq_error *err);

#endif
