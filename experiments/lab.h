/* Runs independent pieces of work on every core, remembers their results, and shares them between
 * machines through a folder. A result never depends on where or when it was computed. */
#ifndef TQ_EXPERIMENTS_LAB_H
#define TQ_EXPERIMENTS_LAB_H

#include <stdio.h>

#include "experiments/journal.h"
#include "experiments/shard.h"

struct tq_lab_options {
    size_t workers;        /* processes; 0: one for each core */
    const char *folder;    /* keeps results for a later run and for other shards; may be NULL */
    struct tq_shard shard; /* with no folder, the first rank does all, as does any other shard */
    FILE *progress;        /* a terminal, or NULL */
};

enum tq_lab_stage {
    TQ_STAGE_SEARCH, /* more work follows from the results, so every shard needs them all */
    TQ_STAGE_LAST,   /* only a shard that will write the answer does */
};

/* From tq_lab_run: this shard has done its part, and another will write the answer. */
#define TQ_LEFT_TO_OTHERS 1

struct tq_batch {
    const struct tq_fingerprint *keys; /* equal keys mean equal results */
    size_t count;
    void *self;
    /* Runs in another process. Writes the result to `out`. Returns 0, or -1 with `err` filled. */
    int (*run)(void *self, size_t piece, FILE *out, struct tq_error *err);
};

struct tq_lab;

/* Returns NULL and fills `err` on failure. */
struct tq_lab *tq_lab_create(const struct tq_lab_options *options, struct tq_error *err);

/* Accepts NULL. */
void tq_lab_destroy(struct tq_lab *lab);

/* Returns 0 once every result is known, TQ_LEFT_TO_OTHERS, or -1 with `err` filled. */
int tq_lab_run(struct tq_lab *lab, const struct tq_batch *batch, enum tq_lab_stage stage,
               struct tq_error *err);

/* Of a piece that has run. Valid for the lab's life. */
const struct tq_memo *tq_lab_result(const struct tq_lab *lab, struct tq_fingerprint key);

/* Call when nothing more will run. Returns 0 if this process is to write the answer,
 * TQ_LEFT_TO_OTHERS, or -1 with `err` filled. */
int tq_lab_finish(struct tq_lab *lab, struct tq_error *err);

/* For the line of progress: what a search is doing. Borrowed until the next call. */
void tq_lab_announce(struct tq_lab *lab, const char *activity);

#endif
