/* Every policy that twinq ships. */
#ifndef TQ_POLICIES_REGISTRY_H
#define TQ_POLICIES_REGISTRY_H

#include "core/policy.h"

extern const struct tq_backfill tq_fcfs, tq_easy, tq_conservative, tq_guaranteed;
extern const struct tq_placement tq_best_fit, tq_first_fit, tq_spread;

/* Each list ends with NULL. */
extern const struct tq_backfill *const tq_backfills[];
extern const struct tq_placement *const tq_placements[];

/* easy, best-fit, and jobs end at their limits. */
struct tq_policy tq_default_policy(void);

#endif
