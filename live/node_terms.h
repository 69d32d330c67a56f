/* The terms `node=PATTERN` that jobs ask for, each of which a deployment must give to its nodes. */
#ifndef TQ_LIVE_NODE_TERMS_H
#define TQ_LIVE_NODE_TERMS_H

#include "live/deployment.h"

/* Returns 1 if the event asks for a term that the deployment lacks, and else 0; or -1 with `err`
 * filled, as for a node that the site does not have. */
int tq_event_needs_terms(const struct tq_event *event, const struct tq_deployment *deployment,
                         struct tq_error *err);

/* The number from 1 of the first task that names nodes that the site does not have, or 0. */
size_t tq_task_with_unknown_nodes(const struct tq_job_spec *spec, const struct tq_config *config);

/* A new list of the terms that the state's jobs and the event ask for, and of those in `kept`. The
 * last two may be NULL. NULL without memory. */
json_t *tq_list_node_terms(const struct tq_state *state, const struct tq_event *event,
                           const json_t *kept);

/* A core in that state, on a new deployment like `*deployment` but with these terms. Returns NULL
 * and fills `err` on failure; or else `*deployment` is the new one, and the caller keeps the old.
 */
struct tq_sched *tq_restore_with_terms(struct tq_deployment **deployment, json_t *terms,
                                       const struct tq_state *state, struct tq_error *err);

#endif
