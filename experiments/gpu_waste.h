/* The observer that finds GPU time that was lost, or stood idle while a job with GPUs waited. */
#ifndef TQ_EXPERIMENTS_GPU_WASTE_H
#define TQ_EXPERIMENTS_GPU_WASTE_H

#include "analysis/course.h"

struct tq_gpu_level {
    int64_t from_ms, held_milligpus;
};

/* Start from zero, but for two. Amounts are in thousandths of a GPU times milliseconds. */
struct tq_gpu_waste {
    int64_t from_ms; /* nothing before it counts */
    bool is_plain;   /* as tq_replay_is_plain says */
    double lost;
    TQ_ARRAY(struct tq_stretch) waits;
    TQ_ARRAY(struct tq_gpu_level) levels;
};

struct tq_observer tq_gpu_waste_observer(struct tq_gpu_waste *waste);

/* After the replay. */
double tq_gpu_waste_stranded(struct tq_gpu_waste *waste, int64_t site_milligpus);

void tq_gpu_waste_free(struct tq_gpu_waste *waste);

#endif
