/* What it takes to find, group and count the unfinished jobs and the latest finished ones. It
 * follows the store's events, so keeping it costs what has changed. */
#ifndef TQ_LIVE_SURVEY_ROSTER_H
#define TQ_LIVE_SURVEY_ROSTER_H

#include "core/base/array.h"
#include "live/server/store.h"
#include "live/survey/listed_job.h"

#define TQ_FINISHED_JOBS_LISTED 1000

typedef TQ_ARRAY(struct tq_listed_job) tq_listed_jobs;

/* Start from zero. */
struct tq_job_roster {
    tq_listed_jobs jobs;     /* the unfinished, by id */
    tq_listed_jobs finished; /* the latest first */
    int64_t last_event, last_job, now_ms;
    uint64_t version; /* rises whenever something has happened */
    bool has_doubts;  /* some job `is_in_doubt` */
};

/* Reads a bounded number of rows at a time. Returns 0, or -1 with `err` filled, after which it is
 * only fit to be freed. */
int tq_job_roster_follow(struct tq_job_roster *roster, struct tq_store *store,
                         struct tq_error *err);

/* An unfinished job, or NULL. */
struct tq_listed_job *tq_job_roster_find(const struct tq_job_roster *roster, int64_t id);

/* The id of the store's last event, or 0. */
int64_t tq_stored_last_event(struct tq_store *store);

/* Leaves it zeroed. */
void tq_job_roster_free(struct tq_job_roster *roster);

#endif
