/* The workload of an M/M/c queue, whose mean wait is known exactly. */
#ifndef TQ_WORKLOADS_GENERATE_MMC_H
#define TQ_WORKLOADS_GENERATE_MMC_H

#include <gsl/gsl_rng.h>

#include "workloads/generate.h"

/* Fills an empty trace, for so many cores. Returns 0, or -1 with `err` filled. */
int tq_generate_mmc(struct tq_trace *trace, double cores, const struct tq_generate_options *options,
                    gsl_rng *rng, struct tq_error *err);

#endif
