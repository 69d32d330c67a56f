/* Watches the events and decisions of a replay, with a ledger of its own, and names the first
 * breach of the invariants that docs/scheduling.md lists. */
#ifndef TQ_SIM_CHECKER_H
#define TQ_SIM_CHECKER_H

#include "sim/sim.h"

struct tq_checker;

/* Borrows both. Jobs are known by their rows, and the names in a submission must last until its job
 * ends. NULL without memory. */
struct tq_checker *tq_checker_create(const struct tq_trace *trace, const struct tq_config *config);

/* Accepts NULL. */
void tq_checker_destroy(struct tq_checker *checker);

/* Each returns 0, or -1 with `err` filled. */
int tq_checker_step(struct tq_checker *checker, const struct tq_event *event,
                    const struct tq_decisions *decisions, struct tq_error *err);
int tq_checker_finish(const struct tq_checker *checker, struct tq_error *err);

#endif
