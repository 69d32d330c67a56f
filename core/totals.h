/* Shares out a request's totals over nodes. */
#ifndef TQ_CORE_TOTALS_H
#define TQ_CORE_TOTALS_H

#include "core/parts.h"

/* Each fills `parts`, or leaves it empty if there is no way. False without memory.
 * Cores and GPUs are shared out whole where they can be, so some nodes get one more. Memory and
 * disk are rounded up. */

bool tq_totals_share_evenly(const struct tq_request *request, int64_t nodes, tq_parts *parts);

/* Over the site's largest nodes by `resource`, as evenly as their sizes allow. With `nodes` at 0,
 * over as few of them as will do. */
bool tq_totals_share_by_size(const struct tq_site *site, const struct tq_request *request,
                             int64_t nodes, enum tq_resource resource, tq_parts *parts);

/* How many nodes of that size the totals take; 0 if no number will do. */
int64_t tq_totals_nodes_needed(const struct tq_request *request, const struct tq_resources *size);

#endif
