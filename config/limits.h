/* The `limits` of the policy, of queues and of QOS levels, which all join one list. Each function
 * returns 0, or -1 with `err` filled. */
#ifndef TQ_CONFIG_LIMITS_H
#define TQ_CONFIG_LIMITS_H

#include "config/section.h"

/* The most of any resource in a whole site. */
#define TQ_MAX_TOTAL (TQ_MAX_AMOUNT * TQ_MAX_NODES)

extern const struct tq_key_group tq_limit_keys;

/* Adds those under the key `limits`. Each applies only to the jobs in the lists of `only`. */
int tq_read_limits(struct tq_config_store *store, const struct tq_value *map,
                   const struct tq_audience *only, struct tq_error *err);

/* Gives the list to the rules, once each limit that has no name has one that describes it. */
int tq_finish_limits(struct tq_config *config, struct tq_error *err);

#endif
