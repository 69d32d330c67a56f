/* What it costs to ask a replay why jobs wait. */
#ifndef TQ_EXPERIMENTS_INQUIRY_COST_H
#define TQ_EXPERIMENTS_INQUIRY_COST_H

#include <math.h>

#include "sim/sim.h"

/* For one time with so many jobs, in units of about a microsecond. It is worked out and not timed,
 * so that equal runs are asked at equal times. The state is exported and restored, and each
 * distinct request that waits may be held against each node. */
static inline double tq_inquiry_cost(const struct tq_trace *trace, const struct tq_config *config,
                                     double waiting, double running)
{
    double nodes = (double)tq_site_node_count(&config->site);
    double requests = fmin(waiting, (double)trace->requests.count);
    return 20 + waiting + running + nodes / 4 + requests * nodes / 100;
}

#endif
