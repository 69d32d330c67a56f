/* The core's state, as a backfill policy sees it. A policy reads all of it, and changes it only
 * through the functions here and in the headers that take a view. It never learns a job's true run
 * time. */
#ifndef TQ_CORE_VIEW_H
#define TQ_CORE_VIEW_H

#include "core/base/seldom.h"
#include "core/calendar.h"
#include "core/cycle.h"
#include "core/limits.h"
#include "core/placer.h"
#include "core/ranking.h"
#include "core/shares.h"

struct tq_life;
#include "core/objection.h"
#include "core/timetable.h"

struct tq_view {
    int64_t now_ms;
    struct tq_policy policy;
    struct tq_queue queue;  /* without the jobs that limits have set aside: see core/lineup.h */
    size_t queued;          /* with them */
    struct tq_tree running; /* by expected end */
    bool left_since_pass;   /* a job has ended, or been cancelled while it waited */
    bool out_of_memory;     /* once set, nothing starts and the step fails */
    struct tq_jobs jobs;
    struct tq_placer placer;
    /* For core/search.c: */
    struct tq_heap candidates;
    uint64_t searched_at; /* the position in the log of releases at the last search */
    uint64_t refusal_edition;
    TQ_ARRAY(struct tq_decision) decisions;

    struct tq_rules rules; /* zeroed if the policy has none */
    enum tq_gate round;    /* the worst with which a job may start: TQ_GATE_SOFT in the second */
    /* Rises whenever the order changes, jobs may have come within their limits or gone over them,
     * or a reservation ends. What a policy has planned may then be out of date. */
    uint64_t upheavals;
    const struct tq_job *left_waiting;      /* the first that the first round did not start */
    TQ_ARRAY(const struct tq_job *) booked; /* see tq_view_note_booked */
    struct tq_key considered_before;        /* where the backfill depth ended in that round */
    size_t predicted; /* running jobs that are planned to end before their limits */
    int64_t wake_ms;
    enum tq_reason wake_reason;
    struct tq_limits limits;
    struct tq_calendar calendar;
    struct tq_ranking ranking;
    struct tq_shares *shares; /* NULL unless the order reads fairshare */
    bool reranks_at_once;     /* after each start from the front */

    struct tq_life *life; /* core/life.h; NULL while every job is plain and no node changes */
    /* A policy's pass may be cut short, and then follows again. See tq_view_horizon. */
    const struct tq_job *last_served;
    bool is_interrupted;
    bool owes_cores; /* to suspended jobs: see core/dues.h */
    bool has_vetoed,
        has_vetoed_since; /* a node, for that cause: in this trial, and since the last pass */

    struct tq_cluster cluster;
    bool has_error; /* `out_of_memory` was set for this instead */
    struct tq_error error;

    struct tq_cycle cycle;

    bool tracks_changes; /* see tq_sched_track_changes */
    TQ_ARRAY(uint64_t) changed;

    /* For core/running.h: */
    bool sorts_running_late;
    struct tq_link unsorted; /* heads a ring of jobs, by the children of their `in_time` */

    struct tq_timetable timetable; /* of `running` */

    bool wants_bookings; /* each in its job's record, where core/blame.c reads it */
    struct tq_objection objection;
};

/* Notes a failed allocation. Returns `succeeded`. */
static inline bool tq_view_had_memory(struct tq_view *view, bool succeeded)
{
    view->out_of_memory |= !succeeded;
    return succeeded;
}

/* Call when that job's facts change, unless a decision names it. */
static inline void tq_view_note_change(struct tq_view *view, uint64_t job)
{
    if (view->tracks_changes &&
        (view->changed.count == 0 || view->changed.items[view->changed.count - 1] != job))
        tq_view_had_memory(view, TQ_PUSH(view->changed, job));
}

/* Stops the core as a failed allocation does, for the reason in `view->error`. */
static inline void tq_view_halt(struct tq_view *view)
{
    view->has_error = view->out_of_memory = true;
}

/* Only jobs before this key have a turn. A policy that starts others does no harm, but they then go
 * before a job that would have preempted, or before a sweep's next instance. */
static inline struct tq_key tq_view_horizon(const struct tq_view *view)
{
    if (view->is_interrupted)
        return TQ_QUEUE_FRONT;
    return view->last_served ? tq_key_behind(view->last_served) : TQ_QUEUE_BACK;
}

static inline bool tq_view_serves(const struct tq_view *view, const struct tq_job *job)
{
    return !TQ_SELDOM(view->life) || tq_key_before(tq_job_key(job), tq_view_horizon(view));
}

/* A decision that is made now. */
static inline void tq_view_decide(struct tq_view *view, struct tq_decision decision)
{
    tq_view_had_memory(view, TQ_PUSH(view->decisions, decision));
}

static inline struct tq_job *tq_job_in_time(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_job, in_time);
}

/* A job that has outlived its limit is planned as about to end: at this time. */
static inline int64_t tq_view_soon_ms(const struct tq_view *view)
{
    return view->now_ms + 1;
}

static inline enum tq_gate tq_view_gate(const struct tq_view *view, const struct tq_job *job)
{
    return TQ_SELDOM(job->owner->party) ? tq_limits_gate(job, view->now_ms) : TQ_GATE_OPEN;
}

/* Whether starting the job might put another over a limit. */
static inline bool tq_view_is_tight(const struct tq_view *view, const struct tq_job *job)
{
    return TQ_SELDOM(job->owner->party) && tq_limits_are_tight(job, view->now_ms);
}

/* Has the pass begin again if a start puts this job over a limit, so that its booking blocks
 * nobody. It holds until the plan's bookings are lifted. */
static inline void tq_view_note_booked(struct tq_view *view, const struct tq_job *job)
{
    if (job->owner->party)
        tq_view_had_memory(view, TQ_PUSH(view->booked, job));
}

/* Asks for a pass no later than then. Only a core with rules passes that on. */
static inline void tq_view_wake_by(struct tq_view *view, int64_t time_ms, enum tq_reason reason)
{
    if (view->policy.rules && time_ms < view->wake_ms) {
        view->wake_ms = time_ms;
        view->wake_reason = reason;
    }
}

/* Makes the next search offer every job that fits, whatever it is told. */
static inline void tq_view_unsettle(struct tq_view *view)
{
    view->searched_at = tq_change_log_long_ago(&view->cluster.releases);
}

/* Looks for nodes outside reservations, and leaves them in `view->placer.runs`. With no `supply`,
 * among those free now. */
bool tq_view_place(struct tq_view *view, const struct tq_job *job, const struct tq_supply *supply);

/* Starts a waiting job on `runs`, which must be free and may be the job's own. False without
 * memory. */
bool tq_view_start(struct tq_view *view, struct tq_job *job, const tq_runs *runs,
                   enum tq_reason reason);

/* The same for one that was found running, and is in no queue. */
bool tq_view_start_found(struct tq_view *view, struct tq_job *job, const tq_runs *runs);

/* The first waiting job that limits allow, with its nodes in `view->placer.runs`, if it fits now;
 * else NULL. */
struct tq_job *tq_view_place_first(struct tq_view *view);

/* Starts the first waiting job if it fits now. */
bool tq_view_start_first(struct tq_view *view);

/* Enters a job that is in no queue as running from its `start_ms` on its `runs`. */
void tq_view_occupy(struct tq_view *view, struct tq_job *job);

/* Releases all that a running job holds. The second is for one that ends: its user's history has
 * it. */
void tq_view_release(struct tq_view *view, struct tq_job *job);
void tq_view_vacate(struct tq_view *view, struct tq_job *job);

/* Fairshare counts what a job holds from the one call to the other. Starting and releasing call it.
 */
void tq_view_charge(struct tq_view *view, const struct tq_job *job, enum tq_direction direction);

#endif
