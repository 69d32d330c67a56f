/* The `shares` of docs/web-api.md. */
#ifndef TQ_LIVE_SURVEY_SHARES_H
#define TQ_LIVE_SURVEY_SHARES_H

#include "live/deployment.h"

/* Adds `has_fairshare`, `shares` and `shares_left_out` to `reply`. Returns 0, or -1 with `err`
 * filled. */
int tq_list_shares(const struct tq_deployment *deployment, const struct tq_state *state,
                   json_t *reply, struct tq_error *err);

#endif
