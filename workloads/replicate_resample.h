/* Resampling, after Zakay and Feitelson: picks pieces at random, and then changes a few of
 * the picks until each resource has the work intended. */
#ifndef TQ_WORKLOADS_REPLICATE_RESAMPLE_H
#define TQ_WORKLOADS_REPLICATE_RESAMPLE_H

#include <gsl/gsl_rng.h>

#include "workloads/replicate_pieces.h"

/* Once, before tq_resample. Settles `shift_choices`: so that the blocks of a
 * replicate are about as even as the trace's. False without memory. */
bool tq_prepare_resampling(struct tq_pieces *pieces);

/* Adds the copies of a replicate with `scale` times the work, and gives its `load_error`. The first
 * picks come from `picking` whatever the scale. Returns 0, or -1 with `err` filled. */
int tq_resample(const struct tq_pieces *pieces, double scale, gsl_rng *picking, gsl_rng *mending,
                tq_row_copies *copies, double *load_error, struct tq_error *err);

#endif
