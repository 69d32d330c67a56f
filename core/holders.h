/* Finds the running jobs that hold what a waiting job needs. */
#ifndef TQ_CORE_HOLDERS_H
#define TQ_CORE_HOLDERS_H

#include "core/base/array.h"
#include "core/why.h"

struct tq_holder {
    uint64_t job;
    int64_t amount; /* over all its instances */
};

/* Start from zero, and free `list.items` when done. */
struct tq_holders {
    enum tq_resource resource;       /* of the amounts */
    TQ_ARRAY(struct tq_holder) list; /* the largest first, then by id */
};

/* For an entry of an answer of tq_examine_waiting. If it lacks resources, they are the jobs that
 * hold one of those on nodes that it may use: GPUs, if it lacks them, or else memory, disk or
 * cores. If a limit on running jobs or a licence holds it, they are those that count towards that,
 * with their cores. Otherwise there are none. False without memory. */
bool tq_find_holders(const struct tq_waiting *waiting, const struct tq_why *why,
                     struct tq_holders *holders);

#endif
