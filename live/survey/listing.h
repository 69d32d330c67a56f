/* A page of the queue. */
#ifndef TQ_LIVE_SURVEY_LISTING_H
#define TQ_LIVE_SURVEY_LISTING_H

#include "live/survey/roster.h"
#include "live/wire.h"

/* Answers `queue` as docs/web-api.md says, but each of `jobs` has only its `id` and what the API
 * adds to a job. `phrases` are those of the roster's causes. Returns 0, or -1 with `refusal`
 * filled. */
int tq_list_queue(const struct tq_job_roster *roster, const json_t *phrases, const json_t *request,
                  json_t *reply, struct tq_refusal *refusal);

#endif
