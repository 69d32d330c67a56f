/* Watches the events and decisions of a replay, with a ledger of its own, and names the first
 * breach:
 *  - a job starts once, after its submission, with its deadline, on exactly what it asked for;
 *  - no node or GPU is over-allocated, and an exclusive job has its nodes to itself;
 *  - a job that starts as the first in the queue is the first;
 *  - a pass leaves the first job waiting only if it does not fit, or for a promise made to another;
 *  - only a job that fits nowhere on the empty cluster is rejected, and every job reaches an end.
 */
#ifndef TQ_SIM_CHECKER_H
#define TQ_SIM_CHECKER_H

#include "sim/sim.h"

struct tq_checker;

/* Borrows both. Jobs are known by their rows. NULL without memory. */
struct tq_checker *tq_checker_create(const struct tq_trace *trace, const struct tq_config *config);

/* Accepts NULL. */
void tq_checker_destroy(struct tq_checker *checker);

/* Each returns 0, or -1 with `err` filled. */
int tq_checker_step(struct tq_checker *checker, const struct tq_event *event,
                    const struct tq_decisions *decisions, struct tq_error *err);
int tq_checker_finish(const struct tq_checker *checker, struct tq_error *err);

#endif
