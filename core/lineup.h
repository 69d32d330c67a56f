/* The waiting jobs as the limits leave them. A job is set aside, into its party's lane, when it is
 * first found over a limit, and stays there: reaching and leaving a limit then moves no job. */
#ifndef TQ_CORE_LINEUP_H
#define TQ_CORE_LINEUP_H

#include "core/view.h"

/* Takes in a job that is to wait. It is kept out of the queue at first if `may_keep_out` and it has
 * a limit on waiting jobs. */
void tq_lineup_add(struct tq_view *view, struct tq_job *job, bool may_keep_out);
void tq_lineup_remove(struct tq_view *view, struct tq_job *job);

/* Lets jobs into the queue while their limits on waiting jobs have room. True if there was any. */
bool tq_lineup_let_in(struct tq_view *view);

/* Also gives every job that is let in its place in the order. */
void tq_lineup_settle(struct tq_view *view);

/* Puts a job that has its key into the queue. */
void tq_lineup_enter(struct tq_view *view, struct tq_job *job);

/* The same, given the job that is right ahead of it, or NULL. */
void tq_lineup_enter_behind(struct tq_view *view, struct tq_job *job, struct tq_job *ahead);

/* Moves a job in any lane to another, which may be `view->queue`, where it is then an arrival. */
void tq_lineup_move(struct tq_view *view, struct tq_job *job, struct tq_queue *lane);

/* For a job of `view->queue` that is over a limit. */
void tq_lineup_set_aside(struct tq_view *view, struct tq_job *job);

/* The first job in that range whose gate is no worse than `gate`, or NULL. */
struct tq_job *tq_lineup_find(struct tq_view *view, struct tq_queue_range range, enum tq_gate gate);

/* The first job that this round may start, or NULL. */
static inline struct tq_job *tq_lineup_first(struct tq_view *view)
{
    struct tq_job *first = !TQ_SELDOM(view->limits.are_any)
                               ? tq_queue_first(&view->queue)
                               : tq_lineup_find(view, TQ_WHOLE_QUEUE, view->round);
    if (view->round == TQ_GATE_OPEN)
        view->left_waiting = first;
    return first;
}

/* The next job after `job` (NULL: the first) and before that key that is within all limits. */
static inline struct tq_job *tq_lineup_next(struct tq_view *view, const struct tq_job *job,
                                            struct tq_key before)
{
    if (TQ_SELDOM(view->limits.are_any)) {
        struct tq_queue_range rest = { job ? tq_job_key(job) : TQ_QUEUE_FRONT, before };
        return tq_lineup_find(view, rest, TQ_GATE_OPEN);
    }
    struct tq_job *next = job ? tq_queue_next(job) : tq_queue_first(&view->queue);
    return next && tq_key_before(tq_job_key(next), before) ? next : NULL;
}

bool tq_lanes_have_small_job(const struct tq_view *view);

/* Whether any job in the queue needs no more cores than are idle. It may move arrivals that need
 * more into their buckets. */
static inline bool tq_lineup_has_small_job(struct tq_view *view)
{
    struct tq_queue *queue = &view->queue;
    int64_t idle_millicores = view->cluster.idle_millicores;
    for (struct tq_job *job; (job = tq_queue_first_arrival(queue)); tq_queue_index(queue, job))
        if (job->shape->millicores <= idle_millicores)
            return true;
    return (queue->buckets.first && queue->buckets.first->key.major <= idle_millicores) ||
           (TQ_SELDOM(view->limits.lanes.root) && tq_lanes_have_small_job(view));
}

/* The lane after `lane`, starting from `view->queue`; or NULL. */
const struct tq_queue *tq_lineup_next_lane(const struct tq_view *view, const struct tq_queue *lane);

#endif
