/* Brings the work of a replicate to that intended, on every resource at once. */
#ifndef TQ_WORKLOADS_REPLICATE_MEND_H
#define TQ_WORKLOADS_REPLICATE_MEND_H

#include "workloads/replicate_picks.h"

struct tq_selection {
    const struct tq_pieces *pieces;
    double scale; /* the work intended */
    TQ_ARRAY(struct tq_pick) picks;
    struct tq_work work;    /* with the anchors' */
    struct tq_work *levels; /* of the first picks; unused for blocks */
};

/* Changes a few picks. Returns the furthest that a resource's work then is from that intended. */
double tq_mend_selection(struct tq_selection *selection, gsl_rng *rng);

#endif
