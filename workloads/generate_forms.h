/* Urgent jobs, sweeps and workflows. Each is drawn as plain rows that carry its work, so that it
 * counts towards the load like any other job. Only at the end are those rows given their structure,
 * which moves no work. */
#ifndef TQ_WORKLOADS_GENERATE_FORMS_H
#define TQ_WORKLOADS_GENERATE_FORMS_H

#include <gsl/gsl_rng.h>

#include "workloads/generate.h"

enum tq_form {
    TQ_FORM_PLAIN,
    TQ_FORM_URGENT,
    TQ_FORM_SWEEP,
    TQ_FORM_WORKFLOW, /* its main step */
    TQ_FORM_SCATTER,  /* the same, where that step is a sweep */
    TQ_FORM_STEP,     /* another step of some workflow, and no job itself */
    TQ_FORM_COUNT
};

/* Steps have this for a submit time, so they sort before all jobs. */
#define TQ_STEP_SUBMIT_MS (-1)

/* The forms that are still to be dealt. */
struct tq_deck {
    size_t left[TQ_FORM_COUNT];
    size_t total;
};

/* The mean work of a job, over that of a plain one. */
double tq_work_per_job(const struct tq_generate_options *options);

/* Has a card for each job, and one for each further step. */
struct tq_deck tq_deck_for(const struct tq_generate_options *options, size_t jobs);

/* Makes a plain row of a kind with that mean run time one of the next form. Until it is folded, its
 * `id` holds the form and the number of the location whose nodes it is sized for. */
void tq_deal_form(struct tq_deck *deck, size_t location, double mean_runtime_s,
                  struct tq_trace_job *job, gsl_rng *rng);

/* Makes the rows of a sorted trace into jobs. Returns 0, or -1 with `err` filled. */
int tq_fold_forms(struct tq_trace *trace, const struct tq_generate_options *options, gsl_rng *rng,
                  struct tq_error *err);

#endif
