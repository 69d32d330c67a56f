/* The future of every node: running jobs until their limits, and bookings for waiting jobs on named
 * nodes. A job's booking is its `start_ms` and `runs`. */
#ifndef TQ_CORE_PLAN_H
#define TQ_CORE_PLAN_H

#include "core/intrusion.h"
#include "core/lulls.h"
#include "core/thaws.h"
#include "core/view.h"

struct tq_plan_node {
    struct tq_profile running;
    struct tq_profile booked; /* with the bookings too; in force only in its edition */
    uint64_t edition;
    int64_t slots; /* scratch for core/plan_search.c */
};

struct tq_plan {
    struct tq_view *view;
    struct tq_plan_node *nodes;
    uint64_t edition;
    struct tq_heap sweep; /* scratch for core/plan_search.c */
    /* What may make a job's booking differ from the last one that it had. */
    struct tq_change_log changes;
    /* Under a policy that has cycles, the plan is as coarse as Slurm's. Ends are rounded down to
     * the resolution, if there is one, and a job must end before a booking begins. */
    int64_t resolution_ms;
    bool books_whole_nodes;
    struct tq_lulls lulls;    /* see tq_plan_update_lulls */
    uint64_t lulls_edition;   /* that whose bookings they may show */
    struct tq_thaws thaws;    /* see tq_plan_update_thaws */
    TQ_ARRAY(uint32_t) swept; /* scratch for core/plan_search.c */
};

/* Begins with every node empty. False without memory; call tq_plan_free all the same. */
bool tq_plan_init(struct tq_plan *plan, struct tq_view *view);
void tq_plan_free(struct tq_plan *plan);

static inline const struct tq_profile *tq_plan_profile(const struct tq_plan *plan, uint32_t node)
{
    const struct tq_plan_node *entry = &plan->nodes[node];
    return entry->edition == plan->edition ? &entry->booked : &entry->running;
}

/* The same, with its past forgotten. */
const struct tq_profile *tq_plan_profile_from_now(struct tq_plan *plan, uint32_t node);

/* The one that takes the node's bookings. NULL without memory. The lulls do not learn of what is
 * done to it. */
struct tq_profile *tq_plan_profile_to_book(struct tq_plan *plan, uint32_t node);

/* What a node must have to be of any use. Where it is the only one, that is the whole job. */
static inline struct tq_resources tq_plan_least_need(const struct tq_shape *shape,
                                                     const struct tq_part *part,
                                                     const struct tq_node *node)
{
    const int64_t *each = part->need.of;
    int64_t vnodes = shape->node_count == 1 ? part->count : 1;
    /* Of uneven parts, the larger may not fit every node that the job can use. */
    if (part->exclusive && tq_room_covers(node->node_class->capacity.of, &part->need))
        return node->node_class->capacity;
    return (struct tq_resources){ { vnodes * each[TQ_MILLICORES], vnodes * each[TQ_MEMORY_MIB],
                                    vnodes * each[TQ_DISK_MIB], vnodes * each[TQ_MILLIGPUS] } };
}

/* The plan only fills up while it is built, so a job starts no earlier than a lesser one whose
 * earliest start was noted in this edition. */
static inline int64_t tq_plan_earliest_hope_ms(const struct tq_plan *plan, const struct tq_job *job)
{
    const struct tq_booking_bound *bound = &job->shape->bucket->booked;
    bool is_bounded = bound->edition == plan->edition && bound->limit_ms <= job->limit_ms &&
                      bound->hard_limit_ms <= job->hard_limit_ms &&
                      tq_space_within(bound->space, job->shape->space);
    return is_bounded ? bound->start_ms : tq_view_soon_ms(plan->view);
}

static inline void tq_plan_note_earliest(const struct tq_plan *plan, const struct tq_job *job,
                                         int64_t start_ms)
{
    job->shape->bucket->booked =
        (struct tq_booking_bound){ plan->edition, job->limit_ms, start_ms, job->shape->space,
                                   plan->view->calendar.count > 0 ? job->hard_limit_ms : 0 };
}

/* Call after a job starts; its booking, if it had one, must have been lifted. */
void tq_plan_job_started(struct tq_plan *plan, struct tq_job *job);

/* Starts a job, whose booking is not held, on the nodes last found. False without memory. */
bool tq_plan_start(struct tq_plan *plan, struct tq_job *job, enum tq_reason reason);

/* Starts jobs up to the first that does not fit. No booking may be held. */
void tq_plan_start_from_the_front(struct tq_plan *plan);

/* Call before a running job's resources are released. */
void tq_plan_job_ending(struct tq_plan *plan, const struct tq_job *job);

/* Call first in a pass. Holds the resources of jobs that have outlived their limits for a moment
 * more. If that changes anything, it lifts all bookings and returns true. */
bool tq_plan_extend_overdue(struct tq_plan *plan);

/* Takes every booking out of the plan at once. The jobs remember them. */
void tq_plan_lift_all(struct tq_plan *plan);

/* Call before searching the lulls: a plan that never does pays nothing for them. False without
 * memory. */
bool tq_plan_update_lulls(struct tq_plan *plan);

/* Call before reading the thaws. */
void tq_plan_update_thaws(struct tq_plan *plan);

/* Puts a job's booking into the plan, or takes it out. */
void tq_plan_hold(struct tq_plan *plan, const struct tq_job *job);
void tq_plan_lift(struct tq_plan *plan, const struct tq_job *job);

/* How many jobs just like this one would get the same booking, one after another. Its booking must
 * be its earliest fit, and not be held. Where there is a choice of nodes or GPUs, it says 1. */
int64_t tq_plan_copies_free(const struct tq_plan *plan, const struct tq_job *job);
void tq_plan_hold_copies(struct tq_plan *plan, const struct tq_job *job, int64_t copies);

/* Holds the job's booking, unless there is no longer room for it outside reservations. */
bool tq_plan_hold_if_free(struct tq_plan *plan, const struct tq_job *job);

/* Whether it leaves room for every booking that is held. */
bool tq_plan_tolerates(struct tq_plan *plan, const struct tq_intrusion *intrusion);

/* Gives a job whose booking is not held a new one, not held either. */
void tq_plan_rebook(struct tq_plan *plan, struct tq_job *job, int64_t start_ms,
                    const tq_runs *runs);

/* Call when a job's booking, if it has one, is gone for good. */
void tq_plan_give_up(struct tq_plan *plan, const struct tq_job *job);

#endif
