#include "policies/registry.h"

const struct tq_backfill *const tq_backfills[] = { &tq_fcfs, &tq_easy, &tq_conservative,
                                                   &tq_guaranteed, NULL };

const struct tq_placement *const tq_placements[] = { &tq_best_fit, &tq_first_fit, &tq_spread,
                                                     NULL };

struct tq_policy tq_default_policy(void)
{
    return (struct tq_policy){ .backfill = &tq_easy, .placement = &tq_best_fit };
}
