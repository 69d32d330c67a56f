/* Orders, as the numbers of the signals that bring them. */
#ifndef TQ_LIVE_BATCH_ORDERS_H
#define TQ_LIVE_BATCH_ORDERS_H

#include "live/batch/batch.h"
#include "live/launcher/record.h"

/* From here up to TQ_BATCH_CHECKPOINT, each stands for a signal that cannot be sent as itself. */
#define TQ_FIRST_ORDER 52

/* Only from the lead: a stop, for what has happened on one of the nodes. */
#define TQ_ORDER_ABANDON (TQ_BATCH_TIME_IS_UP + 1)

/* Whether the attempt counts as stopped after it. */
bool tq_order_stops(int order);

/* Puts it into a launcher's orders. Any other signal is passed on to the job, which has run for
 * `ran_ms`. */
void tq_order_apply(int order, struct tq_orders *orders, int64_t ran_ms);

#endif
