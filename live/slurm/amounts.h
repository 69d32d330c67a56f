/* Amounts, in the spellings of Slurm's releases. */
#ifndef TQ_LIVE_SLURM_AMOUNTS_H
#define TQ_LIVE_SLURM_AMOUNTS_H

#include "workloads/log_text.h"

struct tq_slurm_gpus {
    int64_t count;
    struct tq_span model; /* empty unless they are all of one that is named */
    struct tq_span other; /* the first generic resource that is no GPU, if any */
};

/* Of a list such as "gpu:2(IDX:0,2)", "gres:gpu", "gres/gpu:a100:2" or "cpu=4,gres/gpu=1". */
struct tq_slurm_gpus tq_slurm_gpus(struct tq_span list);

/* The value of `key` in "cpu=6,mem=600M"; empty if it is not there. */
struct tq_span tq_slurm_total(const char *totals, const char *key);

/* The least that a size may stand for, which Slurm rounds to "62.51G". 0 if it is none. */
int64_t tq_slurm_size_mib(struct tq_span size);

#endif
