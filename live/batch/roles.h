/* The relays of a batch job. The script becomes the lead, which starts a follower on each other
 * node with one srun. Each looks after its node; the lead also takes orders, and posts. */
#ifndef TQ_LIVE_BATCH_ROLES_H
#define TQ_LIVE_BATCH_ROLES_H

#include "live/batch/relay.h"

/* Its standard input is the script. */
_Noreturn void tq_lead(void);

/* Its standard streams lead to the lead. */
_Noreturn void tq_follow(void);

/* Sleeps until the node or the channel has something to do, a signal comes, or it is `until_ms`. */
void tq_relay_await(const struct tq_relay *relay, const struct tq_intercom *channel, int signals,
                    int64_t until_ms);

#endif
