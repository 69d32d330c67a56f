/* EASY's reservation: the earliest time at which one job can be placed, and the nodes as they will
 * be then. It names no nodes. It is kept up to date as jobs start and end, and only the nodes that
 * differ from the present are stored. */
#ifndef TQ_CORE_SHADOW_H
#define TQ_CORE_SHADOW_H

#include "core/intrusion.h"
#include "core/search.h"

struct tq_shadow {
    struct tq_view *view;
    const struct tq_job *job; /* NULL when there is no reservation */
    /* The job's own or, where reservations close some of its nodes at that time, `narrowed`. */
    const struct tq_shape *shape;
    struct tq_shape *narrowed;
    /* It could not be had at the first chance that reservations give, so any end may change it. */
    bool is_deferred;
    int64_t time_ms;
    int64_t spare_millicores; /* no more are idle then, beyond the job's */
    /* Just before then it lacks at least so many slots. At 0, the time may be earlier. */
    int64_t slots_lacking;
    bool has_gained;               /* slots, since the last call of tq_shadow_reserve */
    TQ_ARRAY(int64_t) spare_slots; /* for each part of the job, beyond those that it needs */
    TQ_ARRAY(int64_t) trial_slots; /* the same, while a later job is being placed */
    uint64_t edition;
    uint64_t *edition_of; /* a node's future room is stored only if this is `edition` */
    int64_t *rooms;       /* laid out as the cluster's */
    size_t ends_played;   /* for the reservation in hand */
    bool is_overtaken;    /* others have disregarded it since the last tq_shadow_reserve */
};

/* False without memory; call tq_shadow_free all the same. */
bool tq_shadow_init(struct tq_shadow *shadow, struct tq_view *view);
void tq_shadow_free(struct tq_shadow *shadow);

/* Makes the reservation that of `job`, which does not fit now. Returns true if it is the one of the
 * last call, with no more to spare. Set `shadow->job` to NULL when that job starts or leaves, or
 * when any job starts other than through tq_shadow_try_start or after tq_shadow_job_starting. */
bool tq_shadow_reserve(struct tq_shadow *shadow, const struct tq_job *job);

/* Call before a job takes `runs` without regard to the reservation. They need not be free. */
void tq_shadow_job_starting(struct tq_shadow *shadow, const struct tq_job *job, const tq_runs *runs,
                            int64_t end_ms);

/* Call before a running job's resources are released. */
void tq_shadow_job_ending(struct tq_shadow *shadow, const struct tq_job *job);

/* Starts `job` on the first nodes that leave the reserved job placeable at its time. */
struct tq_verdict tq_shadow_try_start(struct tq_shadow *shadow, struct tq_job *job);

/* Whether it leaves the reserved job placeable at its time. */
bool tq_shadow_tolerates(struct tq_shadow *shadow, const struct tq_intrusion *intrusion);

#endif
