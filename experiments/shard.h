/* This process's part of a study that several run together. */
#ifndef TQ_EXPERIMENTS_SHARD_H
#define TQ_EXPERIMENTS_SHARD_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/error.h"

/* A zeroed one works alone. */
struct tq_shard {
    size_t index, count; /* `index` counts from 0 */
    /* All were started together and share one standard output, so only the first writes the answer.
     * Otherwise any does that finds all the work done. */
    bool is_rank;
};

/* "2/4". 0/4 is 4/4, so that numbers may count from 0 or from 1. Returns 0, or -1 with `err`
 * filled. */
int tq_shard_parse(const char *text, struct tq_shard *shard, struct tq_error *err);

/* As mpirun, srun or a job array says in the environment. */
struct tq_shard tq_shard_from_environment(void);

/* The cores that this process may use, less those of other ranks on the same machine. */
size_t tq_shard_cores(void);

#endif
