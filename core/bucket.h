/* The waiting jobs of one family of shapes, and what was last learnt about them. */
#ifndef TQ_CORE_BUCKET_H
#define TQ_CORE_BUCKET_H

#include "core/base/tree.h"
#include "core/room.h"
#include "core/space.h"

/* Bounds on some jobs of a family: those of a subtree, or those that a refusal covers. */
struct tq_job_summary {
    int64_t least_limit_ms;
    struct tq_space least, most;
};

/* In this edition of a plan, no job of the family that is as long and as large starts earlier. */
struct tq_booking_bound {
    uint64_t edition;
    int64_t limit_ms, start_ms;
    struct tq_space space;
    int64_t hard_limit_ms; /* only reservations go by this */
};

#define TQ_REFUSALS_KEPT 4

struct tq_bucket {
    /* core/queue.c: */
    struct tq_tree jobs;     /* in queue order */
    struct tq_link by_cores; /* among the buckets that have jobs */

    /* core/shortage.c: there were `short_of.count` too few slots for such vnodes, at position
     * `short_at` in the cluster's log of releases. */
    struct tq_part short_of;
    uint64_t short_at;

    /* core/search.c: these hold for as long as the view has the same edition. */
    uint64_t refusal_edition;
    size_t refusal_count;
    struct tq_job_summary refusals[TQ_REFUSALS_KEPT];

    struct tq_booking_bound booked;

    /* core/canvass.c: in this edition, the latest of the family's refusals, plus one. */
    uint64_t canvass_edition;
    size_t last_refused;

    /* core/queue.c: the next by `by_cores`, which is quicker to follow than the tree. */
    struct tq_bucket *next;
};

#endif
