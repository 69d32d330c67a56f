/* Input shaking, after Tsafrir, Ouaknine and Feitelson. */
#ifndef TQ_WORKLOADS_REPLICATE_SHAKE_H
#define TQ_WORKLOADS_REPLICATE_SHAKE_H

#include <gsl/gsl_rng.h>

#include "workloads/replicate_copies.h"

struct tq_shaker {
    int64_t reach_ms; /* 0 moves nothing */
    int64_t step_ms;  /* every move is a multiple of it */
};

/* A `reach_ms` of 0 gives the default. */
struct tq_shaker tq_shaker_for(const struct tq_originals *originals, int64_t reach_ms);

/* Adds one copy of each original to `copies`, which is empty. False without memory. */
bool tq_shake(struct tq_shaker shaker, const struct tq_originals *originals, gsl_rng *rng,
              tq_row_copies *copies);

#endif
