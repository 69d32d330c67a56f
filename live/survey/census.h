/* The numbers behind /metrics. None of them takes a survey. */
#ifndef TQ_LIVE_SURVEY_CENSUS_H
#define TQ_LIVE_SURVEY_CENSUS_H

#include "core/outcome.h"
#include "live/survey/roster.h"

/* Of what the store's events tell after `last_event` as it first was. They never fall. */
struct tq_job_tallies {
    int64_t last_event;
    int64_t submitted, started;
    int64_t finished[TQ_OUTCOME_COUNT];
};

/* Counts the events up to `last`. */
void tq_job_tallies_follow(struct tq_job_tallies *tallies, struct tq_store *store, int64_t last);

/* Adds to `reply`:
 *   queues     for each name, its `jobs` by state and `oldest_wait_ms`
 *   nodes      a list of `health`, `power` and `count`
 *   capacity, held, submitted, started, and `finished` by outcome
 * Returns 0, or -1 with `err` filled. */
int tq_take_census(const struct tq_job_roster *roster, const struct tq_job_tallies *tallies,
                   const char *state_folder, json_t *reply, struct tq_error *err);

#endif
