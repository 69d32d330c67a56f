/* `sim.failures`: how often nodes fail, and how long repairs take. */
#ifndef TQ_CONFIG_FAILURES_H
#define TQ_CONFIG_FAILURES_H

#include "config/section.h"

extern const struct tq_key_group tq_failure_keys;

/* Returns 0, or -1 with `err` filled. */
int tq_read_failures(struct tq_config *config, const struct tq_value *sim, struct tq_error *err);

#endif
