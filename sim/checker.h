/* Watches the events and decisions of a replay, with a ledger of its own, and names the first
 * breach of the invariants that docs/check.md lists. */
#ifndef TQ_SIM_CHECKER_H
#define TQ_SIM_CHECKER_H

#include "sim/sim.h"

struct tq_checker;

/* Borrows both. Jobs are known by their rows, and the names in a submission's credentials must last
 * until its job ends. A replay that is not plain, on a site with no rules, is taken to run under
 * tq_default_rules(). NULL without memory. */
struct tq_checker *tq_checker_create(const struct tq_trace *trace, const struct tq_config *config);

/* Accepts NULL. */
void tq_checker_destroy(struct tq_checker *checker);

/* The core's site is this one from now on: the same nodes with other features, as tq_site_regroup
 * gives them. Call it before the core's first step on that site. It is borrowed until the next such
 * call has returned; the one before is not looked at again. */
void tq_checker_regroup(struct tq_checker *checker, const struct tq_site *site);

/* The rest return 0, or -1 with `err` filled. */

/* Every step of the core, of any kind, before its decisions are carried out. Where the replay is
 * not plain, every submission `wants_finish`, and jobs that are left waiting get a cancel event. */
int tq_checker_step(struct tq_checker *checker, const struct tq_event *event,
                    const struct tq_decisions *decisions, struct tq_error *err);

/* Everything that observers get through `attempt_ended`, in any replay. One that started comes just
 * before the step with its end event, and one that did not after the step that refused it. */
int tq_checker_attempt(struct tq_checker *checker, const struct tq_attempt *attempt,
                       struct tq_error *err);

/* Everything that they get through `job_ended`, after the step that finished or rejected it. */
int tq_checker_job_end(struct tq_checker *checker, const struct tq_job_end *job,
                       struct tq_error *err);

/* Once nothing more happens. */
int tq_checker_finish(const struct tq_checker *checker, struct tq_error *err);

#endif
