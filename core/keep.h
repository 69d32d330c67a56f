/* Serves a job's own instances with what it holds, before any waiting job. */
#ifndef TQ_CORE_KEEP_H
#define TQ_CORE_KEEP_H

#include "core/flow.h"

/* The job has given up so many cores, and the next pass lets it keep them. A job that is
 * yielding stays among the keepers, with none. */
void tq_keep_note(struct tq_life *life, struct tq_flow *flow, int64_t millicores);
void tq_keep_forget(struct tq_life *life, struct tq_flow *flow);

void tq_keep_serve(struct tq_life *life);

/* Starts the instances of a job's minimum size in place of `opening`, whose nodes are free. */
void tq_keep_open(struct tq_life *life, struct tq_instance *opening);

/* Finds nodes for a head within its job's maximum of nodes, and leaves them in the placer. */
bool tq_keep_place(struct tq_life *life, const struct tq_job *head);

#endif
