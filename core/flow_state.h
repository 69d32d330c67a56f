/* The parts of core/state.h that only a core with a life has. For core/ alone. */
#ifndef TQ_CORE_FLOW_STATE_H
#define TQ_CORE_FLOW_STATE_H

#include "core/flow.h"
#include "core/state.h"

/* Each is false without memory. What they have filled in can be freed all the same. */
bool tq_export_credentials(const struct tq_credentials *names, struct tq_credentials *copy);
bool tq_export_runs(const tq_runs *runs, const struct tq_run **copy, size_t *count);
bool tq_flow_export(const struct tq_view *view, const struct tq_flow *flow,
                    struct tq_flow_fact *fact);
bool tq_nodes_export(const struct tq_life *life, struct tq_state *state);

void tq_flow_fact_free(struct tq_flow_fact *fact);

/* Whether the runs lie in order on nodes that suit the shape, and fit there: now, or else when
 * empty. */
bool tq_runs_fit(const struct tq_cluster *cluster, const struct tq_shape *shape,
                 const struct tq_run *runs, size_t run_count, bool now);

/* Enters a restored record that runs among the victims, and turns on the nodes of any that is
 * seated. */
void tq_restore_victim(struct tq_life *life, struct tq_job *job, int64_t start_order);
void tq_restore_power(struct tq_life *life, const struct tq_run *runs, size_t run_count);

/* A flow is restored in three steps, each for all flows before the next: it and what runs; what is
 * due, and may overdraw a node; and, after a review, its heads. The first two return 0, or -1 with
 * `err` filled. */
int tq_flow_restore(struct tq_life *life, const struct tq_flow_fact *fact, struct tq_error *err);
int tq_flow_restore_due(struct tq_life *life, const struct tq_flow_fact *fact,
                        struct tq_error *err);
void tq_flow_restore_heads(struct tq_life *life, const struct tq_flow_fact *fact);

/* The first of those steps, for a plain job that must be a flow on this site. */
int tq_flow_restore_plain(struct tq_life *life, const struct tq_job_fact *fact,
                          struct tq_error *err);

#endif
