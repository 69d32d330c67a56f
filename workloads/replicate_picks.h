/* One piece of a trace in a replicate. */
#ifndef TQ_WORKLOADS_REPLICATE_PICKS_H
#define TQ_WORKLOADS_REPLICATE_PICKS_H

#include <gsl/gsl_rng.h>

#include "workloads/replicate_pieces.h"

/* A piece, or a part of one, at a new time. */
struct tq_pick {
    size_t piece;
    size_t block;     /* that it goes to; of a user's piece, how many blocks later it comes */
    size_t start;     /* among its members, which go round in a circle */
    size_t usable;    /* from there on; the others would come after the span */
    bool is_from_end; /* where less than all is taken */
    double dither;    /* from 0 to 1, for rounding */
    double share;     /* of those usable, that is taken */
    struct tq_work work;
};

/* For a piece cut by block, `block` stays; all else but the share is drawn. */
void tq_pick_draw(struct tq_pick *pick, const struct tq_pieces *pieces, gsl_rng *rng);

/* Not for a piece cut by block. Resize it afterwards. */
void tq_pick_shift(struct tq_pick *pick, const struct tq_pieces *pieces, size_t block_count);

/* Sets `share` and `work`. */
void tq_pick_resize(struct tq_pick *pick, const struct tq_pieces *pieces, double share);

/* Adds its rows as batches `2 * number` and the next. False without memory. */
bool tq_pick_copy(const struct tq_pick *pick, const struct tq_pieces *pieces, size_t number,
                  uint32_t person, tq_row_copies *copies);

/* Adds the family with `model`'s batch and person, its first row at `model`'s time. False without
 * memory. */
bool tq_family_copy(const struct tq_pieces *pieces, struct tq_row_copy model,
                    tq_row_copies *copies);

#endif
