/* What `twinq forecast` prints. */
#ifndef TQ_CLI_FORECAST_OUTPUT_H
#define TQ_CLI_FORECAST_OUTPUT_H

#include <stdio.h>

#include "core/base/array.h"
#include "live/forecast.h"
#include "live/slurm/mirror.h"

struct tq_forecast_line {
    const struct tq_why *why;             /* NULL if nothing of the job waits */
    const struct tq_job_forecast *served; /* under the site that is served */
    const struct tq_job_forecast *other;  /* NULL without another */
    /* NULL but with --slurm: */
    const struct tq_slurm_listed_job *listed;
    const char *label;
    const struct tq_job_forecast *rough; /* NULL too unless `served` was cut short */
};

struct tq_forecast_listing {
    int64_t now_ms;
    const struct tq_forecast *served, *other; /* the second may be NULL */
    TQ_ARRAY(struct tq_forecast_line) lines;
    const struct tq_mirror *mirror;  /* NULL but with --slurm */
    const struct tq_forecast *rough; /* NULL, or a quicker one for what `served` did not reach */
};

/* What the table leaves open is explained on standard error. Returns 0, or -1 with `err` filled. */
int tq_print_forecast(const struct tq_forecast_listing *listing, struct tq_error *err);

json_t *tq_forecast_json(const struct tq_forecast_listing *listing);

#endif
