/* The key of a job that stands for the core's objection to it. */
#ifndef TQ_LIVE_REJECTION_FIELD_H
#define TQ_LIVE_REJECTION_FIELD_H

#include "core/objection.h"
#include "live/wire.h"

/* `job` is that of the submission. */
struct tq_field tq_field_of_objection(const struct tq_objection *objection, const json_t *job,
                                      const struct tq_site *site);

#endif
