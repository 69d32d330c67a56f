/* The parts of a job's terms. Only their own files share this. */
#ifndef TQ_LIVE_SLURM_TERMS_H
#define TQ_LIVE_SLURM_TERMS_H

#include "live/slurm/listing.h"
#include "live/slurm/spelling.h"

struct tq_slurm_terms {
    const struct tq_slurm_listed_job *job;
    json_t *keys;
    const char *left_out;
    int64_t nodes; /* 0 if Slurm may choose how many */
    struct tq_span gpu_model;
};

/* terms_size.c: its nodes, and what it takes of them. Finds `nodes` and `gpu_model`. */
void tq_slurm_put_size(struct tq_slurm_terms *terms);

/* terms_nodes.c: which nodes will do. False without memory. */
bool tq_slurm_put_choice_of_nodes(struct tq_slurm_terms *terms);

#endif
