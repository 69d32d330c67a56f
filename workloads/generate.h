/* Makes up a workload that fits a site. docs/generate.md describes the model. */
#ifndef TQ_WORKLOADS_GENERATE_H
#define TQ_WORKLOADS_GENERATE_H

#include "workloads/kind.h"

#define TQ_MAX_GENERATED_USERS 1000000

enum tq_model {
    TQ_MODEL_SITE, /* people, and kinds of job that fit the nodes */
    TQ_MODEL_MMC,  /* Poisson arrivals of one-core jobs with exponential run times */
};

struct tq_generate_options {
    /* The workload is as long as the longer of these two. One may be 0. */
    size_t jobs;
    int64_t duration_ms;
    double load; /* positive: the work offered to the busiest nodes, over their capacity */
    uint64_t seed;
    size_t users;              /* from 1 to TQ_MAX_GENERATED_USERS */
    double mix[TQ_KIND_COUNT]; /* the jobs of each kind, in proportion; all 0 to fit the site */
    /* Shares of the jobs, which add up to at most 1. */
    double workflow_share, sweep_share, urgent_share;
    const char *urgent_queue; /* may be NULL */
    enum tq_model model;      /* TQ_MODEL_MMC reads only the length, the load, the seed and this: */
    int64_t runtime_ms;       /* the mean; 0 gives an hour */
};

/* What a generated trace offers the site as a whole. */
struct tq_generated_load {
    enum tq_resource busiest;
    double load; /* lower than was asked if the mix leaves some nodes short of work */
    int64_t span_ms;
};

/* Returns NULL and fills `err` on failure. Turns off GSL's error handler, which would abort. */
struct tq_trace *tq_generate(const struct tq_site *site, const struct tq_generate_options *options,
                             struct tq_generated_load *offered, struct tq_error *err);

#endif
