/* Gives generated rows their tasks. Each function returns 0, or -1 with `err` filled. */
#ifndef TQ_WORKLOADS_GENERATE_STRUCTURES_H
#define TQ_WORKLOADS_GENERATE_STRUCTURES_H

#include <gsl/gsl_rng.h>

#include "workloads/trace.h"

#define TQ_SWEEP_WORK 8 /* times that of a plain job */
#define TQ_MOST_STEPS 8

struct tq_steps {
    struct tq_trace_job items[TQ_MOST_STEPS];
    size_t count;
};

/* Gives a job its `kind`, and the structure of that number, which may be 0. */
int tq_describe_generated(struct tq_trace *trace, struct tq_trace_job *job, const char *kind,
                          uint32_t structure, struct tq_error *err);

/* Divides the job's run time among instances. */
int tq_make_sweep(struct tq_trace *trace, struct tq_trace_job *job, gsl_rng *rng,
                  struct tq_error *err);

/* The job gets a task for each step. If it `scatters`, the first of them becomes a sweep. */
int tq_make_workflow(struct tq_trace *trace, struct tq_trace_job *job, const struct tq_steps *steps,
                     bool scatters, gsl_rng *rng, struct tq_error *err);

#endif
