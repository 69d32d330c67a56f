/* Turns a request into the vnodes that it means on a site, or says why it could never run there. */
#ifndef TQ_CORE_PARTS_H
#define TQ_CORE_PARTS_H

#include "core/room.h"
#include "core/sched.h"

/* A job's vnodes, largest first. There are several parts only where totals do not divide evenly,
 * and then each vnode has a node to itself. As the parts nest, a job can be placed exactly when
 * each part has at least `count_so_far` slots, and placing them in order never goes wrong. */
typedef TQ_ARRAY(struct tq_part) tq_parts;

/* On those of the site's classes that have a bit in `classes`; on all if it is NULL. */
bool tq_parts_fit_when_empty(const struct tq_site *site, const uint64_t *classes,
                             const tq_parts *parts);

enum tq_resolution {
    TQ_RESOLVED,
    TQ_REJECTED,
    TQ_NO_MEMORY,
};

/* `site` holds the classes that have the request's features. Fills `parts`, or else `rejection`. */
enum tq_resolution tq_parts_resolve(const struct tq_site *site, const struct tq_request *request,
                                    tq_parts *parts, enum tq_reason *rejection);

#endif
