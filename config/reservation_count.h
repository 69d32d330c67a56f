/* A reservation's `count`: which nodes it takes. */
#ifndef TQ_CONFIG_RESERVATION_COUNT_H
#define TQ_CONFIG_RESERVATION_COUNT_H

#include "config/section.h"

/* Narrows the nodes of `reservation` to so many as `map` counts, if it does. It is in the rules,
 * after those already read. Returns 0, or -1 with `err` filled. */
int tq_read_reservation_count(struct tq_config *config, const struct tq_value *map,
                              struct tq_reservation *reservation, struct tq_error *err);

#endif
