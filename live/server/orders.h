/* What the executor is to do with an attempt. Its `orders` are stored before they are passed on,
 * and are passed on again after a restart:
 * - uid, gid, and the four credentials
 * - allowed_ms, unless it may run for ever
 * - stop_ms, stop_outcome, kill_delay_ms and checkpoints, once it is to stop
 * - note, if the executor keeps one */
#ifndef TQ_LIVE_SERVER_ORDERS_H
#define TQ_LIVE_SERVER_ORDERS_H

#include "live/server/job_rows.h"
#include "live/server/work.h"

/* New ones. */
json_t *tq_orders_to_start(const struct tq_job_row *job, const struct tq_decision *start,
                           int64_t now_ms);

/* What it fills in lies in `arena`, or lasts until the next step. Returns 0, or -1 with `err`
 * filled. */
int tq_compose_attempt(struct tq_server *server, const struct tq_underway *attempt,
                       struct tq_launch *launch, struct tq_arena *arena, struct tq_error *err);

/* Adds to its record the files that it will write. */
void tq_name_outputs(struct tq_server *server, struct tq_underway *attempt);

/* Both take effect after the commit. */
void tq_order_launch(struct tq_server *server, const struct tq_underway *attempt);
void tq_pass_on_orders(struct tq_server *server, const struct tq_underway *attempt);

#endif
