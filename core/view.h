/* The core's state, as a backfill policy sees it. A policy reads all of it, and changes it only
 * through the functions here and in the headers that take a view. It never learns a job's true run
 * time. */
#ifndef TQ_CORE_VIEW_H
#define TQ_CORE_VIEW_H

#include "core/placer.h"
#include "core/queue.h"

struct tq_view {
    int64_t now_ms;
    struct tq_policy policy;
    struct tq_queue queue;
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
    struct tq_cluster cluster;
};

/* Notes a failed allocation. Returns `succeeded`. */
static inline bool tq_view_had_memory(struct tq_view *view, bool succeeded)
{
    view->out_of_memory |= !succeeded;
    return succeeded;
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

/* Looks for nodes, and leaves them in `view->placer.runs`. With no `supply`, among those
 * free now. */
bool tq_view_place(struct tq_view *view, const struct tq_job *job, const struct tq_supply *supply);

/* Starts a waiting job on `runs`, which must be free and may be the job's own. False without
 * memory. */
bool tq_view_start(struct tq_view *view, struct tq_job *job, const tq_runs *runs,
                   enum tq_reason reason);

/* The first waiting job, with its nodes in `view->placer.runs`, if it fits now; else NULL. */
struct tq_job *tq_view_place_first(struct tq_view *view);

/* Starts the first waiting job if it fits now. */
bool tq_view_start_first(struct tq_view *view);

/* Enters a job that is in no queue as running from its `start_ms` on its `runs`. */
void tq_view_occupy(struct tq_view *view, struct tq_job *job);

#endif
