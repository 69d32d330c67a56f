/* Jobs that a limit on waiting jobs keeps out of the queue. A party that has any is either due a
 * look or parked on a counter that is full, and a counter that gains room has its first party
 * looked at. */
#ifndef TQ_CORE_KEPT_OUT_H
#define TQ_CORE_KEPT_OUT_H

#include "core/limits.h"

void tq_kept_out_add(struct tq_limits *limits, struct tq_job *job);
void tq_kept_out_remove(struct tq_limits *limits, struct tq_job *job);

/* Call after a job of the party has left the queue. */
void tq_kept_out_release(struct tq_limits *limits, const struct tq_party *party);

/* The earliest submitted job that there is room for, or NULL. */
struct tq_job *tq_kept_out_next(struct tq_limits *limits);

/* The counter whose limit on waiting jobs has no room, or NULL. */
struct tq_counter *tq_party_full_counter(const struct tq_party *party);

#endif
