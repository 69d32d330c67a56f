/* The steps of tq_mirror_take, in their order. Each returns 0, or -1 with `err` filled. */
#ifndef TQ_LIVE_SLURM_MIRROR_PARTS_H
#define TQ_LIVE_SLURM_MIRROR_PARTS_H

#include "live/slurm/mirror.h"
#include "workloads/span.h"

enum tq_shown {
    TQ_SHOWN_CONFIG,
    TQ_SHOWN_NODES,
    TQ_SHOWN_PARTITIONS,
    TQ_SHOWN_RESERVATIONS,
    /* The database's, which can be done without: */
    TQ_SHOWN_SHARES,
    TQ_SHOWN_QOS,
    TQ_SHOWN_ASSOCIATIONS,
    /* Not for the importer: */
    TQ_SHOWN_LICENCES,
    TQ_SHOWN_COUNT
};

/* mirror_asking.c: fills the listing and the time. `shown` comes zeroed, and a text stays NULL if
 * it could not be had. Free the others. */
int tq_mirror_ask(struct tq_mirror *mirror, int64_t limit_ms, struct tq_span shown[TQ_SHOWN_COUNT],
                  struct tq_error *err);

/* mirror_site.c: fills the reservations, the draft and the site. */
int tq_mirror_import(struct tq_mirror *mirror, const struct tq_span shown[TQ_SHOWN_COUNT],
                     struct tq_error *err);

/* The reservation that a waiting job asks for, or NULL. */
const struct tq_mirror_reservation *tq_mirror_reservation_of(const struct tq_mirror *mirror,
                                                             const struct tq_slurm_listed_job *job);

/* The user that the site's reservation admits for such a job. NULL without memory. */
const char *tq_mirror_guest(struct tq_mirror *mirror, const struct tq_slurm_listed_job *job);

/* mirror_jobs.c: fills the jobs and their places. */
int tq_mirror_gather(struct tq_mirror *mirror, struct tq_error *err);

/* mirror_after.c: gives the jobs their dependencies. */
int tq_mirror_link(struct tq_mirror *mirror, struct tq_error *err);

/* mirror_state.c: fills the snapshot's state, for the nodes of `deployment`. */
enum tq_mirror_view {
    TQ_MIRROR_ALL_QUEUED, /* no hold, dependency or throttle keeps a job out of the queue */
    TQ_MIRROR_AS_ASKED,
    TQ_MIRROR_IN_SLURMS_ORDER, /* by each job's `matched_priority` */
};
int tq_mirror_build_state(const struct tq_mirror *mirror, const struct tq_deployment *deployment,
                          enum tq_mirror_view view, struct tq_live_snapshot *snapshot,
                          struct tq_error *err);

/* mirror_order.c: chooses the jobs' queues, finds `waives_bounds`, and matches the priorities. */
int tq_mirror_match_order(struct tq_mirror *mirror, struct tq_deployment *deployment,
                          struct tq_error *err);

/* Has the deployment's rules vouch for every job. */
int tq_mirror_waive_bounds(struct tq_mirror *mirror, struct tq_deployment *deployment,
                           struct tq_error *err);

/* mirror.c: copies `what`. `job` is a label or NULL. False without memory. */
bool tq_mirror_leave_out(struct tq_mirror *mirror, const char *what, const char *job);

#endif
