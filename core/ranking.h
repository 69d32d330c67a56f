/* Keeps the queue in order while priorities move, without sorting it. Each job's priority is a line
 * in time, so it is known when the job behind it could catch up. A pass looks only at the jobs for
 * which that time has come, or whose fairshare factor has changed, and moves those that are out of
 * place. Only when a good part of the queue is, it merges what is left in order. The rest of the
 * core sees the order as labels, which are the jobs' keys. */
#ifndef TQ_CORE_RANKING_H
#define TQ_CORE_RANKING_H

#include "core/job.h"
#include "core/spots.h"

struct tq_view;

struct tq_ranking {
    const struct tq_order *order;
    void *self;
    unsigned reads;
    bool is_needed;   /* if not, jobs go by their own priority, and none is entered here */
    int64_t clock_ms; /* the jobs are in the order of this time */
    struct tq_tree jobs;
    struct tq_tree unranked;    /* those that came since the last update */
    struct tq_tree watches;     /* jobs, by when their line bends or the next could catch up */
    struct tq_tree owners;      /* those with ranked jobs, if the order reads fairshare */
    struct tq_key stale_before; /* jobs ahead of this may have been passed over since */
    TQ_ARRAY(struct tq_ruled *) touched, lifted;
    TQ_ARRAY(struct tq_spot) spots;
    TQ_ARRAY(struct tq_tree *) refilled;
    bool has_curves; /* some job's priority has been other than linear in fairshare */
};

/* False without memory; call tq_ranking_free all the same. */
bool tq_ranking_init(struct tq_ranking *ranking, const struct tq_rules *rules,
                     const struct tq_site *site);
void tq_ranking_free(struct tq_ranking *ranking);

/* The job joins the queue at the next update. */
void tq_ranking_add(struct tq_ranking *ranking, struct tq_job *job);
void tq_ranking_remove(struct tq_ranking *ranking, struct tq_job *job);

/* Brings the queue's order up to now. If any job moves, that counts as an upheaval. */
void tq_ranking_update(struct tq_view *view);

/* Moves a ranked job ahead of all that are not promoted, or back to where it belongs. The order
 * must be up to date. */
void tq_ranking_promote(struct tq_view *view, struct tq_job *job, bool is_promoted);

/* Counts a start against the jobs ahead of it that no limit holds. */
void tq_ranking_pass_over(struct tq_view *view, const struct tq_job *starting);

/* Asks the order about a job, as of the last update. `terms` may be NULL. A failure halts the
 * view. */
struct tq_standing tq_ranking_ask(struct tq_view *view, const struct tq_job *job,
                                  struct tq_terms *terms);

#endif
