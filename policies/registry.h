/* Every policy that twinq ships. */
#ifndef TQ_POLICIES_REGISTRY_H
#define TQ_POLICIES_REGISTRY_H

#include "core/rules.h"

extern const struct tq_backfill tq_fcfs, tq_easy, tq_conservative, tq_guaranteed;
extern const struct tq_placement tq_best_fit, tq_first_fit, tq_spread;

extern const struct tq_order tq_weighted, tq_shortest, tq_smallest_area, tq_wfp;
extern const struct tq_fairshare tq_fair_tree, tq_classic, tq_windows, tq_drf;
extern const struct tq_predictor tq_recent_mean, tq_trace_predictor;

/* Each list ends with NULL. */
extern const struct tq_backfill *const tq_backfills[];
extern const struct tq_placement *const tq_placements[];
extern const struct tq_order *const tq_orders[];
extern const struct tq_fairshare *const tq_fairshares[];
extern const struct tq_predictor *const tq_predictors[];

/* easy, best-fit, and jobs end at their limits. */
struct tq_policy tq_default_policy(void);

/* No rules, and every setting at its default. */
struct tq_rules tq_default_rules(void);

#endif
