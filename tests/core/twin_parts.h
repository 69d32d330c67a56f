/* What the twin's files ask of each other. */
#ifndef TQ_TESTS_CORE_TWIN_PARTS_H
#define TQ_TESTS_CORE_TWIN_PARTS_H

#include "policies/registry.h"
#include "tests/core/twin.h"
#include "tests/support/test.h"

static inline bool twin_is_queued(const struct twin_job *job)
{
    return job->state == TWIN_WAITING || job->state == TWIN_BOOKED;
}

static inline bool twin_has_node(twin_nodes nodes, int node)
{
    return nodes >> node & 1;
}

static inline bool twin_share_name(const struct twin_job *a, const struct twin_job *b,
                                   enum tq_credential credential)
{
    return strcmp(a->who.names.of[credential], b->who.names.of[credential]) == 0;
}

/* What its vnodes ask for, even if it is exclusive. */
static inline int64_t twin_vnode_millicores(const struct twin_job *job)
{
    int64_t millicores = 0;
    for (int v = 0; v < job->vnode_count; v++)
        millicores += job->vnodes[v].of[TQ_MILLICORES];
    return millicores;
}

/* Returns `is_so`. */
static inline bool twin_note(struct twin *twin, enum twin_sight sight, bool is_so)
{
    twin->saw[sight] |= is_so;
    return is_so;
}

static inline void twin_decide(struct twin *twin, enum tq_decision_kind kind,
                               const struct twin_job *job)
{
    twin->decisions[twin->decision_count].kind = kind;
    twin->decisions[twin->decision_count++].job = (int)(job - twin->jobs);
}

/* Nodes and placement (twin_place.c) */

twin_nodes twin_nodes_with(const struct twin *twin, const char *features);
twin_nodes twin_nodes_in(const struct twin *twin, const struct tq_node_set *set);
struct tq_resources twin_sum(const struct twin_amounts *amounts, twin_nodes nodes);
void twin_subtract(struct twin_amounts *amounts, const struct twin_amounts *taken);

/* How many such vnodes an empty node holds, up to TWIN_VNODES. */
int twin_slots(const struct twin *twin, int node, const struct tq_resources *need);

/* What a job could have, if it started at some time. */
struct twin_offer {
    const struct twin_job *job;
    twin_nodes open, preferred;
    int64_t closes_ms[TWIN_NODES]; /* when a reservation next shuts the job out */
    struct twin_amounts room;      /* free for the job's whole time */
    struct twin_amounts idle;      /* free at its start */
};

bool twin_fits(const struct twin *twin, const struct twin_offer *offer);

/* The job of `guard`, which may be NULL, must still fit its offer beside this one. */
bool twin_place(const struct twin *twin, const struct twin_offer *offer,
                const struct twin_offer *guard, struct twin_allocation *allocation);

/* Submission (twin_submit.c) */

/* Fills in the next job, and leaves it TWIN_GONE if it is rejected. */
struct twin_job *twin_submit(struct twin *twin, const struct tq_submission *submission);

/* Shapes (twin_shape.c) */

/* Gives the job its nodes, vnodes and size. False if it could never run in its queue. */
bool twin_shape(struct twin *twin, struct twin_job *job);

/* Limits (twin_limits.c) */

enum twin_level {
    TWIN_WITHIN,
    TWIN_OVER_SOFT,
    TWIN_OVER_HARD
};

void twin_join_groups(const struct twin *twin, struct twin_job *job);
bool twin_is_alone_over_limit(const struct twin *twin, const struct twin_job *job);
bool twin_is_one_too_many(const struct twin *twin, const struct twin_job *job);
bool twin_has_waiting_limit(const struct twin *twin, const struct twin_job *job);
/* The earliest kept-out job that has room in the queue, or NULL. */
struct twin_job *twin_next_to_admit(struct twin *twin);
enum twin_level twin_level_of(struct twin *twin, const struct twin_job *job);
/* The first whole second at which core time no longer puts it at that level, or TQ_NEVER_MS. */
int64_t twin_core_time_falls_ms(const struct twin *twin, const struct twin_job *job,
                                enum twin_level level);

/* Reservations (twin_reservations.c) */

/* Narrows and orders an offer's nodes. */
void twin_apply_reservations(const struct twin *twin, int64_t start_ms, bool standing_only,
                             struct twin_offer *offer);
/* The first end after that time, of a standing reservation or of a one-off; or TQ_NEVER_MS. */
int64_t twin_reservation_end_ms(const struct twin *twin, int64_t after_ms, bool standing);

/* The order of the queue (twin_order.c) */

void twin_order_init(struct twin *twin);
void twin_order_free(struct twin *twin);
unsigned twin_order_reads(const struct twin *twin);
void twin_join_shares(struct twin *twin, struct twin_job *job);
void twin_bill(struct twin *twin, const struct twin_job *job, enum tq_direction direction);
void twin_order_queue(struct twin *twin, enum twin_sight if_changed);
void twin_count_passed_over(struct twin *twin, const struct twin_job *starting);
/* Sorts by that key, lowest first. Ties stay as they are. */
void twin_sort(struct twin_line *line, tq_wide (*key)(const struct twin_job *));

/* Plans (twin_plan.c) */

struct twin_amounts twin_free_at(const struct twin *twin, int64_t time_ms);
struct twin_offer twin_offer_at(const struct twin *twin, const struct twin_job *job,
                                int64_t start_ms);
int64_t twin_earliest_ms(const struct twin *twin, const struct twin_job *job);
/* Books the job's allocation for then, or starts it if that is now. */
void twin_put(struct twin *twin, struct twin_job *job, int64_t start_ms);
void twin_put_earliest(struct twin *twin, struct twin_job *job);
bool twin_try_now(struct twin *twin, struct twin_job *job, const struct twin_offer *guard);

/* Backfill (twin_backfill.c, twin_promises.c) */

void twin_pass(struct twin *twin);
void twin_settle_promises(struct twin *twin);

/* Wakes (twin_wake.c) */

int64_t twin_wake_ms(struct twin *twin);

#endif
