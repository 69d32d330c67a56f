/* What would become of a job if it were submitted or modified now. It needs no server. */
#ifndef TQ_LIVE_PREVIEW_H
#define TQ_LIVE_PREVIEW_H

#include "live/deployment.h"
#include "live/wire.h"

/* `request` has what the server's `rehearse` gave (docs/protocol.md). This gives its events to a
 * core of its own in that state, and adds to `reply` what docs/web-api.md says of `preview`, but
 * for the warnings. It forecasts for some two seconds of processor time at most. Returns 0, or -1
 * with `refusal` filled as the server would fill it. */
int tq_preview(const struct tq_deployment *deployment, const struct tq_state *state,
               json_t *request, json_t *reply, struct tq_refusal *refusal);

#endif
