/* Asking the server for one attempt of a job, which may have millions. */
#ifndef TQ_LIVE_ONE_ATTEMPT_H
#define TQ_LIVE_ONE_ATTEMPT_H

#include "live/client.h"

/* The record, for json_decref; or NULL with `refusal` filled. */
json_t *tq_fetch_attempt(struct tq_client *client, int64_t job, int64_t id, bool with_samples,
                         struct tq_refusal *refusal);

typedef bool tq_attempt_test(const void *self, const json_t *attempt);

/* The id of the last to have started, of those that pass the test, which may be NULL. It is 0 if
 * there is none, and -1 with `refusal` filled on failure. */
int64_t tq_find_latest_attempt(struct tq_client *client, int64_t job, tq_attempt_test *passes,
                               const void *self, struct tq_refusal *refusal);

#endif
