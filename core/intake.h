/* Takes a submission through templates and filters, and enrols it as a plain job or as a flow. */
#ifndef TQ_CORE_INTAKE_H
#define TQ_CORE_INTAKE_H

#include "core/life.h"

/* Whether even a plain job that asks for this must be a flow. */
bool tq_intake_needs_flow(const struct tq_life *life, const struct tq_request *request);

/* For an id that is new. Returns 0, or -1 with `err` filled. */
int tq_intake(struct tq_life *life, uint64_t id, const struct tq_submission *submission,
              struct tq_error *err);

#endif
