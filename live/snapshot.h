/* The server's site and its core's state, as a client gets them. */
#ifndef TQ_LIVE_SNAPSHOT_H
#define TQ_LIVE_SNAPSHOT_H

#include "config/arena.h"
#include "live/client.h"
#include "live/deployment.h"
#include "sim/hold_text.h"

struct tq_live_snapshot {
    json_t *reply;
    struct tq_deployment *deployment;
    struct tq_state state; /* its time is when the server was asked */
    struct tq_arena arena;
};

/* Returns 0, or -1 with `refusal` filled. Call tq_live_snapshot_free either way. */
int tq_live_snapshot_take(struct tq_live_snapshot *snapshot, struct tq_client *client,
                          struct tq_refusal *refusal);

/* The same moment, as if the site had just been reloaded with `layers` over it. Returns 0, or -1
 * with `err` filled. Call tq_live_snapshot_free either way. */
int tq_live_snapshot_vary(struct tq_live_snapshot *varied, const struct tq_live_snapshot *served,
                          const struct tq_config_sources *layers, struct tq_error *err);

void tq_live_snapshot_free(struct tq_live_snapshot *snapshot);

/* What follows "held by", with any time in the local zone. */
struct tq_phrase tq_live_hold(const struct tq_why *why);

/* The same, with a name of the caller's for `why->job_ahead`. */
struct tq_phrase tq_live_hold_by(const struct tq_why *why, const char *job_ahead);

#endif
